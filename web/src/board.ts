// A board on a serial port, where the browser has Web Serial.

export const hasSerial = "serial" in navigator;

export class Board {
    private reader?: ReadableStreamDefaultReader<Uint8Array>;
    private isClosing = false;
    private reading?: Promise<void>;

    private constructor(private readonly port: SerialPort) {}

    /** Undefined if the user chooses no port. Throws if the chosen one cannot be opened. */
    static async open(baudRate: number): Promise<Board | undefined> {
        const port = await navigator.serial.requestPort().catch(() => undefined);
        await port?.open({ baudRate, bufferSize: 1 << 16 });
        return port && new Board(port);
    }

    /** Hands over bytes until the port is closed or unplugged. */
    read(take: (bytes: Uint8Array<ArrayBuffer>) => void): Promise<void> {
        this.reading = this.readAll(take);
        return this.reading;
    }

    async close() {
        this.isClosing = true;
        await this.reader?.cancel().catch(() => {});
        await this.reading;
    }

    private async readAll(take: (bytes: Uint8Array<ArrayBuffer>) => void) {
        // A framing error, as when a board resets, ends one stream, and the port offers another.
        while (this.port.readable && !this.isClosing) {
            const reader = this.port.readable.getReader();
            this.reader = reader;
            try {
                for (let next = await reader.read(); !next.done; next = await reader.read()) {
                    take(next.value.slice());
                }
                this.isClosing = true;
            } catch {
                // If it was unplugged, `readable` is now null.
            } finally {
                reader.releaseLock();
            }
        }
        await this.port.close().catch(() => {});
    }
}
