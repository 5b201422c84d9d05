// Small helpers for the page's elements.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
    const found = document.getElementById(id);
    if (!found) throw new Error(`#${id} is missing`);
    return found as T;
}

/** Strings become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]>,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/** Leaves equal text alone, so that a screen reader does not say it again. */
export function setText(element: HTMLElement, text: string) {
    if (element.textContent !== text) element.textContent = text;
}

const TOAST_MS = 5000;
let toastTimer = 0;

/** A passing message. With `cancel` it stays, and offers that, until the next one. */
export function toast(message: string, cancel?: () => void) {
    clearTimeout(toastTimer);
    byId("toast-text").textContent = message;
    byId("toast-cancel").hidden = !cancel;
    byId("toast-cancel").onclick = cancel ?? null;
    byId("toast").classList.toggle("shown", message !== "");
    if (message && !cancel) toastTimer = window.setTimeout(() => toast(""), TOAST_MS);
}
