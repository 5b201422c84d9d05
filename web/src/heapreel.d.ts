// What web/build.js supplies.

declare const WORKER_SOURCE: string;

/** heapreel.js, as emscripten makes it from src/. Numbers are often pointers. */
declare module "heapreel" {
    export interface Program {
        HEAPU8: Uint8Array<ArrayBuffer>;
        FS: {
            ErrnoError: new (code: number) => Error;
            mkdir(path: string): void;
            chdir(path: string): void;
            unlink(path: string): void;
            readFile(path: string): Uint8Array<ArrayBuffer>;
            writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
            makedev(major: number, minor: number): number;
            mkdev(path: string, device: number): void;
            registerDevice(
                device: number,
                operations: {
                    open(): void;
                    read(
                        stream: unknown,
                        memory: Int8Array,
                        offset: number,
                        length: number,
                    ): number;
                },
            ): void;
        };
        UTF8ToString(text: number): string;
        callMain(args: string[]): number;
        stackSave(): number;
        stackRestore(top: number): void;
        _web_take_error(): number;
        _web_state(): number;
        _web_advance(elapsedS: number): number;
        _web_draw(width: number, height: number, leastScale: number): number;
        _web_act(action: number, first: number, second: number): void;
        _web_face_start(face: number): number;
        _web_face_end(face: number): number;
    }

    export default function create(options: {
        instantiateWasm(
            imports: WebAssembly.Imports,
            done: (instance: WebAssembly.Instance) => void,
        ): object;
        print(line: string): void;
        printErr(line: string): void;
        quit(status: number, reason: unknown): void;
        drawCharacter(character: number, bold: number, sizePx: number, square: number): number;
    }): Promise<Program>;
}
