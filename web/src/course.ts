// The lessons, in the order and under the headings that `heapreel lessons` gives.

import { byId, make } from "./dom";
import { Engine } from "./engine";

export const FLAGSHIP = "heap_2_vs_heap_4";

interface Lesson {
    name: string;
    title: string;
    link: HTMLAnchorElement;
}

export class Course {
    private readonly engine = new Engine();
    private readonly lessons = this.list();

    async text(name: string): Promise<string | undefined> {
        const { status, out } = await this.engine.call("run", {
            args: ["lessons", "--", name],
            files: [],
        });
        return status ? undefined : out;
    }

    /** The built-in faces' bytes: prose, bold prose, code and bold code. */
    faces() {
        return this.engine.call("faces");
    }

    /** Shows where in the course a lesson is. Without one, `otherwise` names what is open. */
    async show(name: string | undefined, otherwise: string) {
        const lessons = await this.lessons;
        const index = lessons.findIndex((lesson) => lesson.name === name);
        const title = lessons[index]?.title ?? otherwise;
        byId("lesson-number").textContent =
            index < 0 ? "Lessons" : `Lesson ${index + 1} of ${lessons.length}`;
        byId("lesson-title").textContent = title;
        document.title = `${title} · heapreel`;
        for (const [i, lesson] of lessons.entries())
            lesson.link.ariaCurrent = i === index ? "page" : null;
        for (const [id, step] of [
            ["earlier", -1],
            ["later", 1],
        ] as const) {
            const neighbour = index < 0 ? undefined : lessons[index + step];
            const button = byId<HTMLButtonElement>(id);
            button.disabled = !neighbour;
            button.onclick = () => neighbour?.link.click();
        }
    }

    private async list(): Promise<Lesson[]> {
        const { out } = await this.engine.call("run", { args: ["lessons"], files: [] });
        const lessons: Lesson[] = [];
        for (const line of out.split("\n").filter((text) => text.trim())) {
            const [, name, title] = line.match(/^\s*(\w+) {2,}(.*)$/) ?? [];
            if (!name) {
                byId("course").append(make("h3", {}, line));
                continue;
            }
            const number = make("span", {}, String(lessons.length + 1));
            const link = make("a", { href: `#lesson=${name}` }, number, title);
            link.onclick = () => byId<HTMLDialogElement>("course-dialog").close();
            byId("course").append(link);
            lessons.push({ name, title, link });
        }
        return lessons;
    }
}
