// Reports and saved files. Each runs in a worker of its own, while the picture plays on.

import { byId, make, toast } from "./dom";
import { Engine, Stopped } from "./engine";
import { commandFor, type Project } from "./project";

const reporter = new Engine();
let isReporting = false;

/** A sentence wraps under its own indent. A row of a table does not wrap. */
function showLine(line: string): HTMLElement {
    const className = /\S {2}/.test(line) ? "table" : /^\S/.test(line) ? "finding" : "";
    const element = make("span", { className }, line);
    element.style.setProperty("--indent", `${line.search(/[^ ]|$/)}ch`);
    return element;
}

/** Fills the text panel with the output of `heapreel NAME`. */
export async function showReport(project: Project, name: string) {
    if (isReporting) reporter.stop();
    const panel = byId("text-panel");
    const command = commandFor(project, name);
    isReporting = true;
    panel.ariaBusy = "true";
    byId("command").textContent = `heapreel ${command.args.join(" ")}`;
    try {
        const { out, err } = await reporter.call("run", command);
        const lines = [out, err]
            .filter(Boolean)
            .join("\n")
            .split(/(?<=\n)/);
        byId("text").replaceChildren(...lines.map(showLine));
    } catch (error) {
        if (error instanceof Stopped) return;
        byId("text").textContent = (error as Error).message;
    }
    isReporting = false;
    panel.ariaBusy = "false";
}

export function download(name: string, content: Blob) {
    const href = URL.createObjectURL(content);
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Saves what `heapreel render` writes. `ending` is added to the input's stem. */
export async function save(project: Project, ending: string, ...options: string[]) {
    const name = project.name.replace(/\.[^.]*$/, "") + ending;
    const result = `/tmp/${name}`;
    const engine = new Engine();
    toast(`Making ${name}…`, () => engine.stop());
    try {
        const command = commandFor(project, "render", "-o", result, ...options);
        const outcome = await engine.call("run", { ...command, result });
        if (outcome.result) download(name, outcome.result);
        toast(
            outcome.result
                ? `Saved ${name}`
                : (outcome.err.match(/error: (.*)/)?.[1] ?? outcome.err),
        );
    } catch (error) {
        toast((error as Error).message);
    }
    engine.stop();
}
