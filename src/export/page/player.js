// Plays the animation in a page from `heapreel render -o OUT.html`. html.c describes the pictures.

/**
 * @typedef {object} Film
 * @property {string[]} chunks The pictures, compressed, in base64.
 * @property {number} width
 * @property {number} height
 * @property {number} fps
 * @property {string} language
 * @property {string} title
 * @property {string} palette Red, green and blue bytes, in base64.
 * @property {Record<string, number>} colours The page's own, as indices into the palette.
 * @property {[picture: number, ticks: number][]} frames
 * @property {{frame: number, asks: boolean, words: string}[]} stops The ends are stops too.
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`#${id} is missing`);
    return found;
}

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** @param {string} chunk */
const inflate = (chunk) =>
    new Response(
        new Blob([fromBase64(chunk)]).stream().pipeThrough(new DecompressionStream("deflate")),
    ).blob();

/** @type {Film} */
const film = JSON.parse(element("film", HTMLScriptElement).text);
const { frames, stops, width } = film;
const runs = new Uint8Array(
    await new Blob(await Promise.all(film.chunks.map(inflate))).arrayBuffer(),
);
const palette = fromBase64(film.palette);

// Pictures. Each is made from the one before, so a few are kept to go back from.

const [KEEP, ABOVE, REPEAT] = [0, 1, 2];
const area = width * film.height;
const checkpointGap = Math.max(32, Math.ceil(frames.length / 32));
let decoded = { picture: -1, offset: 0, pixels: new Uint8Array(area) };
const checkpoints = [structuredClone(decoded)];

function decodeNext() {
    const { pixels } = decoded;
    let { offset } = decoded;
    for (let at = 0; at < area; ) {
        let number = 0;
        for (let weight = 1, more = true; more; weight *= 128) {
            more = runs[offset] >= 128;
            number += (runs[offset++] & 127) * weight;
        }
        const kind = number % 4;
        const end = at + (number - kind) / 4;
        if (kind === ABOVE) {
            for (; at < end; at += width)
                pixels.copyWithin(at, at - width, Math.min(at, end - width));
        } else if (kind === REPEAT) {
            pixels.fill(pixels[at - 1], at, end);
        } else if (kind !== KEEP) {
            while (at < end) pixels[at++] = runs[offset++];
        }
        at = end;
    }
    decoded = { picture: decoded.picture + 1, offset, pixels };
    if (decoded.picture + 1 === checkpoints.length * checkpointGap)
        checkpoints.push(structuredClone(decoded));
}

const canvas = element("picture", HTMLCanvasElement);
const image = new ImageData(width, film.height);
const opaque = Uint8Array.from({ length: 1024 }, (_, i) =>
    i % 4 === 3 ? 255 : palette[i - (i >> 2)],
);
const colours = new Uint32Array(opaque.buffer);

/** @param {number} picture */
function paint(picture) {
    if (picture === decoded.picture) return;
    if (picture < decoded.picture)
        decoded = structuredClone(checkpoints[Math.floor(picture / checkpointGap)]);
    while (decoded.picture < picture) decodeNext();
    const out = new Uint32Array(image.data.buffer);
    const { pixels } = decoded;
    for (let i = 0; i < area; i++) out[i] = colours[pixels[i]];
    canvas.getContext("2d")?.putImageData(image, 0, 0);
}

// Time.

const LONGEST_STEPPING_HOLD_S = 0.5;
const lastFrame = frames.length - 1;
const place = element("place", HTMLInputElement);
/**
 * Stepping ends at the next stop. Asking is playing that waits for the viewer.
 * @typedef {"paused" | "playing" | "stepping" | "asking"} Mode
 */
let mode = /** @type {Mode} */ ("paused");
let frame = 0;
let dueMs = 0;
let timer = 0;

const lastStopReached = () => stops.findLastIndex((stop) => stop.frame <= frame);
const stopHere = () => stops.find((stop) => stop.frame === frame);

/**
 * @param {number} to
 * @param {Mode} newMode
 */
function show(to, newMode) {
    frame = to;
    mode = frame === lastFrame ? "paused" : newMode;
    paint(frames[frame][0]);
    const stop = lastStopReached();
    place.value = String(stop);
    element("count", HTMLElement).textContent = `${stop} / ${stops.length - 1}`;
    const words = element("words", HTMLElement);
    if (words.textContent !== stops[stop].words) words.textContent = stops[stop].words;
    document.body.classList.toggle("playing", mode === "playing");
    document.body.classList.toggle("asking", mode !== "playing" && stopHere()?.asks === true);
    element("play", HTMLElement).ariaLabel = mode === "playing" ? "Pause" : "Play";
    element("back", HTMLElement).ariaDisabled = String(frame === 0);
    element("next", HTMLElement).ariaDisabled = String(frame === lastFrame);
    cancelAnimationFrame(timer);
    if (mode === "playing" || mode === "stepping") timer = requestAnimationFrame(advance);
}

/** @param {number} nowMs */
function advance(nowMs) {
    dueMs = Math.max(dueMs, nowMs - 200); // A hidden tab gets no frames, and must not rush after.
    while (nowMs >= dueMs && frame < lastFrame) {
        const holdS = frames[++frame][1] / film.fps;
        dueMs += 1000 * (mode === "stepping" ? Math.min(holdS, LONGEST_STEPPING_HOLD_S) : holdS);
        const stop = stopHere();
        if (stop && mode === "stepping") return show(frame, "paused");
        if (stop?.asks) return show(frame, "asking");
    }
    show(frame, mode);
}

/** @param {Mode} newMode */
function start(newMode) {
    dueMs = performance.now();
    show(frame, newMode);
}

/** @param {number} stop */
const goTo = (stop) => show(stops[Math.max(0, Math.min(stop, stops.length - 1))].frame, "paused");

function playFromStart() {
    dueMs = performance.now() + (1000 * frames[0][1]) / film.fps;
    show(0, stops[0].asks ? "asking" : "playing");
}

function playOrPause() {
    if (mode === "playing") show(frame, "paused");
    else if (frame === lastFrame) playFromStart();
    else start("playing");
}

function next() {
    if (mode === "stepping") goTo(lastStopReached() + 1);
    else start(mode === "asking" ? "playing" : "stepping");
}

const back = () => goTo(lastStopReached() - (stopHere() ? 1 : 0));

function toggleFullScreen() {
    void (document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen());
}

// Keys, clicks and swipes.

const SWIPE_PX = 40;
/** @type {Record<string, (() => void) | undefined>} */
const keys = {
    " ": playOrPause,
    ArrowRight: next,
    PageDown: next,
    Enter: next,
    ArrowLeft: back,
    PageUp: back,
    Home: () => goTo(0),
    End: () => goTo(stops.length),
    f: toggleFullScreen,
};

addEventListener("keydown", (event) => {
    const action = keys[event.key];
    const pressesButton =
        event.target instanceof HTMLButtonElement && [" ", "Enter"].includes(event.key);
    if (!action || pressesButton || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
});

let pressX = 0;
canvas.addEventListener("pointerdown", (event) => {
    pressX = event.clientX;
});
canvas.addEventListener("pointerup", (event) => {
    if (event.button === 0) (event.clientX - pressX > SWIPE_PX ? back : next)();
});
element("back", HTMLElement).onclick = back;
element("play", HTMLElement).onclick = playOrPause;
element("next", HTMLElement).onclick = next;
element("full", HTMLElement).onclick = toggleFullScreen;
element("full", HTMLElement).hidden = !document.fullscreenEnabled;
place.max = String(stops.length - 1);
place.oninput = () => goTo(place.valueAsNumber);

document.title = canvas.ariaLabel = film.title;
element("words", HTMLElement).lang = film.language;
for (const [name, index] of Object.entries(film.colours)) {
    document.body.style.setProperty(
        `--${name}`,
        `rgb(${palette.subarray(index * 3, index * 3 + 3).join()})`,
    );
}
canvas.width = width;
canvas.height = film.height;
if (matchMedia("(prefers-reduced-motion: reduce)").matches) goTo(0);
else playFromStart();
