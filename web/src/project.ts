// What is being looked at, and how that becomes a command line and a link.

import { deflate, inflate } from "./packing";
import { type Command, SERIAL_DEVICE } from "./protocol";

export interface Project {
    /** The file name of the input. */
    name: string;
    /** The input's text, if it is a scenario and so in the editor. */
    text?: string;
    /** The lesson that the text came from, and that lesson's own text. */
    lesson?: { name: string; text: string };
    /** All but the text in the editor. */
    files: File[];
    /** What a serial port has sent. While it is `open`, `watch` reads the port itself. */
    board?: { received: Uint8Array<ArrayBuffer>[]; open: boolean };
    /** The switches; "" leaves each to the input. */
    scheme: string;
    heap: string;
    /** More of the command line, as typed. */
    options: string;
}

export const switches = ["scheme", "heap", "options"] as const;
export const blank = { files: [], scheme: "", heap: "", options: "" };

/** Splits at spaces, except inside quotes. A backslash is kept, for patterns. */
function splitWords(line: string): string[] {
    const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
    return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

const quote = (word: string) =>
    /[\s'"]/.test(word) ? (word.includes('"') ? `'${word}'` : `"${word}"`) : word;
const asOperand = (name: string) => (name.startsWith("-") ? `./${name}` : name);

let version = 0;

export function commandFor(project: Project, name: string, ...more: string[]): Command {
    const { text, board, scheme, heap } = project;
    const content = text === undefined ? board?.received : [text];
    const draws = name === "watch" || name === "render";
    const readsPort = name === "watch" && board?.open;
    return {
        args: [
            name,
            readsPort ? SERIAL_DEVICE : asOperand(project.name),
            ...more,
            // Running an image takes another program, so the page shows its Flash and RAM.
            ...(draws && /\.(elf|axf|out)$/i.test(project.name) ? ["--view", "chip"] : []),
            ...(scheme ? ["--scheme", scheme] : []),
            ...(heap ? ["--heap", heap] : []),
            ...splitWords(project.options),
        ],
        files: content
            ? [...project.files, new File(content, project.name, { lastModified: ++version })]
            : project.files,
    };
}

const isSource = (file: File) => /\.(heap|c|cpp|ino)$/i.test(file.name);
const isConfig = (file: File) => /^FreeRTOSConfig.*\.h$/i.test(file.name);
const isHeader = (file: File) => /\.h(pp)?$/i.test(file.name);
const isLinked = (file: File) => /\.(map|elf|axf|out)$/i.test(file.name);
const isRaw = (file: File) => /\.(bin|ram|dump|dmp|mem)$/i.test(file.name);
const MOST_EDITED_BYTES = 1 << 20;

/** Whether a line number can only be one of the text in the editor. */
export const isOneSource = (project: Project) => project.files.every(isConfig);

/** Undefined unless it is UTF-8, so that the editor never changes the bytes that heapreel reads. */
async function editableText(file: File): Promise<string | undefined> {
    if (!isSource(file) || file.size > MOST_EDITED_BYTES) return undefined;
    try {
        return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    } catch {
        return undefined;
    }
}

/** Picks the input among dropped files, and writes the options that name the others. */
export async function projectFromFiles(dropped: File[], earlier: Project): Promise<Project> {
    // A map or a header alone joins the log or dump that is open.
    const joins =
        earlier.text === undefined && dropped.every((file) => isLinked(file) || isHeader(file));
    const kept = earlier.files.filter((old) => !dropped.some((file) => file.name === old.name));
    const hasInput = kept.some((file) => !isLinked(file) && !isHeader(file));
    const files = joins && hasInput ? [...dropped, ...kept] : dropped;

    const inputs = files.filter((file) => !isLinked(file) && !isHeader(file));
    const linked = files.find(isLinked);
    const input = inputs.find((file) => file.name === "main.c") ?? inputs[0] ?? linked ?? files[0];
    const config = files.find(isConfig);
    const options = [
        ...inputs
            .filter((file) => file !== input && isSource(file) && isSource(input))
            .map((file) => asOperand(file.name)),
        ...(isRaw(input) ? ["--from", "dump"] : []),
        ...(linked && linked !== input ? ["--map", linked.name] : []),
        ...(config && config !== input ? ["--config", config.name] : []),
    ];
    const text = await editableText(input);
    return {
        ...blank,
        name: input.name,
        text,
        files: files.filter((file) => file !== input || text === undefined),
        options: options.map(quote).join(" "),
    };
}

/** What follows "#" in a link; browsers send that part to no server. Undefined for dropped files. */
export async function fragmentFor(project: Project): Promise<string | undefined> {
    const { text, lesson } = project;
    if (text === undefined || project.files.length || new Blob([text]).size > MOST_EDITED_BYTES)
        return undefined;
    const fields = new URLSearchParams(lesson ? { lesson: lesson.name } : { name: project.name });
    if (text !== lesson?.text) fields.set("code", await deflate(text));
    for (const key of switches) if (project[key]) fields.set(key, project[key]);
    return fields.toString();
}

/** `lessonText` gives undefined for a name that is no lesson. Throws if the link is damaged. */
export async function projectFromFragment(
    fields: URLSearchParams,
    lessonText: (name: string) => Promise<string | undefined>,
): Promise<Project> {
    const lessonName = fields.get("lesson");
    const original = lessonName ? await lessonText(lessonName) : undefined;
    const code = fields.get("code");
    const text = code ? new TextDecoder().decode(await inflate(code, MOST_EDITED_BYTES)) : original;
    if (text === undefined) throw new Error("no scenario");
    const name = lessonName ? `${lessonName}.heap` : (fields.get("name") ?? "");
    const project: Project = {
        ...blank,
        name: /^[^/]{1,100}\.\w+$/.test(name) ? name : "scenario.heap",
        text,
        lesson: lessonName && original ? { name: lessonName, text: original } : undefined,
    };
    for (const key of switches) project[key] = fields.get(key) ?? "";
    return project;
}
