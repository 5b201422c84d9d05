// Mouse and touch on the picture. A mouse works as in the window. A finger taps to ask about a
// block, swipes to step, pinches to zoom, and drags what is zoomed.

import type { Stage } from "./stage";

const SWIPE_PX = 40;
const ZOOM_PER_NOTCH = 1.5; // As in src/window/controls/pointer.c.

export function followPointers(canvas: HTMLCanvasElement, stage: Stage) {
    const fingers = new Map<number, PointerEvent>();
    let touchStartX = 0;
    let gesture: "swipe" | "drag" | "pinch" = "swipe";

    function moveTo(clientX: number, clientY: number) {
        const box = canvas.getBoundingClientRect();
        const density = canvas.width / box.width;
        stage.act(["move", (clientX - box.left) * density, (clientY - box.top) * density]);
    }

    function spread() {
        const [a, b] = fingers.values();
        return Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
    }

    canvas.onpointerdown = (event) => {
        canvas.setPointerCapture(event.pointerId);
        if (event.pointerType !== "touch") {
            moveTo(event.clientX, event.clientY);
            if (event.button !== 1) stage.act([event.button ? "rightClick" : "press"]);
            return;
        }
        fingers.set(event.pointerId, event);
        if (fingers.size === 1) {
            touchStartX = event.clientX;
            gesture = "swipe";
            return;
        }
        const [a, b] = fingers.values();
        if (gesture === "drag") stage.act(["release"]);
        gesture = "pinch";
        moveTo((a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    };

    canvas.onpointermove = (event) => {
        if (event.pointerType !== "touch") return moveTo(event.clientX, event.clientY);
        const before = fingers.size === 2 ? spread() : 0;
        fingers.set(event.pointerId, event);
        if (before) stage.act(["wheel", Math.log(spread() / before) / Math.log(ZOOM_PER_NOTCH)]);
        if (
            gesture === "swipe" &&
            stage.state?.zoomed &&
            Math.abs(event.clientX - touchStartX) > SWIPE_PX / 4
        ) {
            gesture = "drag";
            moveTo(touchStartX, event.clientY);
            stage.act(["press"]);
        }
        if (gesture === "drag") moveTo(event.clientX, event.clientY);
    };

    canvas.onpointerup = canvas.onpointercancel = (event) => {
        fingers.delete(event.pointerId);
        const swiped = event.clientX - touchStartX;
        if (event.pointerType !== "touch") stage.act(["release"]);
        else if (gesture !== "swipe" || event.type === "pointercancel")
            stage.act(["release"], ["leave"]);
        else if (Math.abs(swiped) < SWIPE_PX) moveTo(event.clientX, event.clientY);
        else {
            stage.act(["leave"]);
            stage.press(swiped < 0 ? "ArrowRight" : "ArrowLeft");
        }
    };

    canvas.onpointerleave = (event) => event.pointerType === "touch" || stage.act(["leave"]);
    canvas.onblur = () => stage.act(["leave"]);
    canvas.oncontextmenu = (event) => event.preventDefault();

    canvas.addEventListener(
        "wheel",
        (event) => {
            // Where the page scrolls, the wheel is the page's, except in a trackpad's pinch.
            const { scrollHeight, clientHeight } = document.documentElement;
            if (scrollHeight > clientHeight && !event.ctrlKey) return;
            event.preventDefault();
            const pixelsPerNotch = event.deltaMode ? 3 : event.ctrlKey ? 40 : 100;
            moveTo(event.clientX, event.clientY);
            stage.act(["wheel", -event.deltaY / pixelsPerNotch]);
        },
        { passive: false },
    );
}
