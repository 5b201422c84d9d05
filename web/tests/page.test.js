// out/heapreel.html, opened from the disk.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import {
    heapreel,
    pageTest,
    phone,
    pixels,
    scratch,
    shows,
    source,
    touch,
    until,
} from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const file = join(source, "out/heapreel.html");
const address = pathToFileURL(file).href;
const still = /** @type {const} */ ({ reducedMotion: "reduce" }); // The page then starts paused.
const QUIZ = `heap 256
a = pvPortMalloc(40);
b = pvPortMalloc(60);
ask "Will 200 bytes fit?"
c = pvPortMalloc(200);
`;

/** @param {Page} page */
async function open(page, fragment = "") {
    await page.goto(address + fragment);
    await shows(page, "#count", /^\d+ \/ \d+$/);
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function write(page, text) {
    await page.getByRole("textbox", { name: "Scenario" }).focus();
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(text);
}

/**
 * Waits until the page shows exactly what the Linux build draws at that size.
 * @param {Page} page
 * @param {string[]} args
 */
async function drawsAsLinux(page, ...args) {
    const [size] = (await pixels(page)).split(" ");
    heapreel("render", ...args, "--size", size, "-o", "linux.png");
    await until(() => pixels(page), await pixels(page, readFileSync(join(scratch, "linux.png"))));
}

/**
 * Drags files from outside the browser onto the page, and copies them to the scratch folder.
 * @param {Page} page
 * @param {string[]} paths From the top of the source tree.
 */
async function drop(page, ...paths) {
    const files = paths.map((path) => join(source, path));
    for (const path of files) copyFileSync(path, join(scratch, basename(path)));
    const session = await page.context().newCDPSession(page);
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
        await session.send("Input.dispatchDragEvent", {
            type,
            x: 150,
            y: 200,
            data: { items: [], files, dragOperationsMask: 1 },
        });
    }
}

/**
 * @param {Page} page
 * @param {string} tab
 * @param {string[]} args
 */
async function printsAsLinux(page, tab, ...args) {
    await page.getByRole("tab", { name: tab }).click();
    const expected = heapreel(...args);
    await until(
        async () => (await page.locator("#text").textContent())?.slice(0, expected.length),
        expected,
    );
}

pageTest("one file under 6 MB opens on the flagship, playing", async (page) => {
    assert.ok(statSync(file).size < 6e6);
    await open(page);
    await shows(page, "#file-name", "heap_2_vs_heap_4.heap");
    await shows(page, "#count", /^[2-9] /);
    await shows(page, ".running", /pvPortMalloc/);
    await page.keyboard.press("Space");
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
});

pageTest("it works from a static host, and asks that for nothing more", async (page) => {
    /** @type {(string | undefined)[]} */
    const asked = [];
    const server = createServer((request, response) => {
        asked.push(request.url);
        response.setHeader("content-type", "text/html").end(readFileSync(file));
    });
    await new Promise((done) => server.listen(0, "127.0.0.1", () => done(undefined)));
    page.context().removeAllListeners("request");
    try {
        const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
        await page.goto(`http://127.0.0.1:${port}/heapreel.html`);
        await shows(page, "#count", /^[1-9] /);
    } finally {
        server.closeAllConnections();
        server.close();
    }
    assert.deepEqual(asked, ["/heapreel.html"]);
});

pageTest(
    "every lesson of the course has Linux's pixels",
    async (page) => {
        await open(page);
        await page.locator("#lessons").click();
        const links = page.locator("#course a");
        const names = await links.evaluateAll((all) =>
            all.map((link) => link.getAttribute("href")?.split("=")[1] ?? ""),
        );
        assert.equal(names.length, heapreel("lessons").match(/^\s*\w+ {2}/gm)?.length);
        await links.first().click();
        for (const name of names) {
            await shows(page, "#file-name", `${name}.heap`);
            await until(() => page.locator("#stage").getAttribute("aria-busy"), "false");
            await page.keyboard.press("End");
            // The browser draws Chinese in its own font.
            if (name.endsWith("_zh")) await shows(page, "#words", /\p{Script=Han}/u);
            else await drawsAsLinux(page, name);
            await page.keyboard.press("]");
        }
    },
    { ...still, viewport: { width: 1920, height: 1080 } },
);

pageTest(
    "typing redraws, and an error is marked in place",
    async (page) => {
        await open(page);
        await write(page, "heap 256\n");
        await page.keyboard.type("a = pvPortMalloc(40);\nb = pvPortMalloc(60);");
        await shows(page, "#count", "2 / 2");
        await shows(page, ".running", "b = pvPortMalloc(60);");
        await page.keyboard.type("\nvPortFree(a) oops;");
        await shows(page, "#problems .error", /^Line 4 /);
        await page
            .locator(".cm-line:nth-child(4) :is(.cm-lintRange-error, .cm-lintPoint-error)")
            .first()
            .waitFor({ state: "attached" });
        await shows(page, "#count", /^\d \/ [23]$/); // The last good picture stays.
        for (let i = 0; i < 6; i++) await page.keyboard.press("Backspace");
        await page.keyboard.type(";");
        await shows(page, "#count", "3 / 3");
        await shows(page, "#problems", "");
        await page.locator(".cm-lineNumbers").getByText("2", { exact: true }).click();
        await shows(page, "#count", "1 / 3");
    },
    still,
);

pageTest(
    "keys stop at a question, and a screen reader gets each sentence",
    async (page) => {
        await open(page);
        await write(page, QUIZ);
        await shows(page, "#count", "3 / 3");
        await page.locator("canvas").focus();
        await page.keyboard.press("Home");
        await shows(page, "#count", "0 / 3");
        for (const words of [
            /a = pvPortMalloc\(40\)/,
            /b = pvPortMalloc\(60\)/,
            /^(?!.*NULL).*Will 200 bytes fit\?/s,
            /NULL/,
        ]) {
            assert.equal(await page.locator("#troubles i").count(), 0);
            await page.keyboard.press("ArrowRight");
            await shows(page, "#words[aria-live]", words);
        }
        await until(() => page.locator("#troubles i").count(), 1);
    },
    still,
);

pageTest(
    "switches, report and fit give what the command line does",
    async (page) => {
        await open(page);
        await write(page, QUIZ);
        writeFileSync(join(scratch, "heap_2_vs_heap_4.heap"), QUIZ);
        await shows(page, "#count", "3 / 3");
        await page.getByRole("button", { name: "heap_2", exact: true }).click();
        await page.getByRole("button", { name: "Larger heap" }).click();
        const args = ["heap_2_vs_heap_4.heap", "--scheme", "heap_2,heap_4", "--heap", "384"];
        await drawsAsLinux(page, ...args);
        await printsAsLinux(page, "Report", "report", ...args);
        await printsAsLinux(page, "Fit", "fit", ...args);
        await page.getByLabel("Options").fill("--align 3");
        await page.keyboard.press("Enter");
        await shows(page, "#problems .error", /--align/);
    },
    { ...still, viewport: { width: 1920, height: 1080 } },
);

pageTest(
    "the mouse hovers and zooms",
    async (page) => {
        await open(page);
        await write(page, "heap 256\na = pvPortMalloc(220);");
        await shows(page, "#count", "1 / 1");
        const plain = await pixels(page);
        await page.locator("canvas").hover();
        await until(async () => (await pixels(page)) !== plain, true);
        await page.mouse.wheel(0, -300);
        await page.getByRole("button", { name: "Show the whole heap" }).click();
        await page.mouse.move(5, 5);
        await until(() => pixels(page), plain);
    },
    still,
);

pageTest(
    "a dropped log, dump, map or project is read",
    async (page) => {
        await open(page);
        await drop(page, "tests/data/firmware/v1043_heap2_hook.log");
        await shows(page, "#file-name", "v1043_heap2_hook.log");
        await drawsAsLinux(page, "v1043_heap2_hook.log");
        await printsAsLinux(page, "Report", "report", "v1043_heap2_hook.log");

        await drop(page, "tests/data/firmware/v1043_heap2_hook.ucheap.bin");
        await shows(page, "#file-name", /\.bin$/);
        await page.getByLabel("Options").press("End");
        await page.keyboard.type(" --base 0x200002e0\n");
        await printsAsLinux(
            page,
            "Report",
            "report",
            "v1043_heap2_hook.ucheap.bin",
            "--from",
            "dump",
            "--base",
            "0x200002e0",
        );

        await drop(page, "tests/data/maps/keil_5.map");
        await page.getByLabel("Options").fill("");
        await drop(
            page,
            "tests/data/scenario/cubemx/freertos.c",
            "tests/data/scenario/cubemx/FreeRTOSConfig.h",
        );
        await printsAsLinux(page, "Report", "report", "freertos.c", "--config", "FreeRTOSConfig.h");

        await drop(page, "tests/data/maps/keil_5.map");
        await printsAsLinux(page, "Report", "map", "keil_5.map");
    },
    { ...still, viewport: { width: 1920, height: 1080 } },
);

pageTest(
    "saved files are those of the command line",
    async (page) => {
        await open(page, "#lesson=double_free");
        await page.keyboard.press("End");
        await shows(page, "#count", /^(\d+) \/ \1$/);
        const last = (await page.locator("#count").textContent())?.split(" ")[0] ?? "";
        for (const [label, ...args] of [
            ["GIF"],
            ["PNG", "--step", last],
            ["Web page"],
            ["PDF"],
            ["SVG", "--step", last],
        ]) {
            await page.getByRole("button", { name: "Save" }).click();
            const [download] = await Promise.all([
                page.waitForEvent("download"),
                page.getByRole("button", { name: new RegExp(`^${label}`) }).click(),
            ]);
            const name = download.suggestedFilename();
            heapreel("render", "double_free", ...args, "-o", name);
            const [saved, expected] = [await download.path(), join(scratch, name)].map((path) =>
                readFileSync(path),
            );
            // These two name cairo's version, and hold numbers that it rounds in its own way.
            if (label === "PDF" || label === "SVG")
                assert.ok(Math.abs(saved.length / expected.length - 1) < 0.05, name);
            else assert.ok(saved.equals(expected), name);
        }
    },
    still,
);

pageTest(
    "a link holds the scenario and the switches",
    async (page) => {
        await open(page);
        await write(page, `title "<img src=x> 堆"\n${QUIZ}`);
        await page.getByLabel("Heap", { exact: true }).fill("2K");
        await page.getByRole("button", { name: "Copy link" }).click();
        await shows(page, "#toast-text", /^Link copied/);
        const other = await page.context().newPage();
        await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
        await shows(other, "#count", "0 / 3");
        await shows(other, ".cm-line:first-child", 'title "<img src=x> 堆"');
        assert.equal(await other.getByLabel("Heap", { exact: true }).inputValue(), "2K");

        await other.goto(other.url().replace(/(code=.{20})[^&]*/, "$1"));
        await shows(other, "#toast-text", /damaged/);
    },
    { ...still, permissions: ["clipboard-read", "clipboard-write"] },
);

pageTest(
    "going back returns to an edited lesson",
    async (page) => {
        await open(page, "#lesson=leak");
        await write(page, QUIZ);
        await until(async () => page.url(), /code=/);
        await page.getByRole("button", { name: "Next lesson" }).click();
        await until(async () => page.url().includes("code="), false);
        await page.goBack();
        await shows(page, "#count", "0 / 3");
        await page.getByRole("button", { name: "Restore the lesson" }).click();
        await until(async () => page.url(), /#lesson=leak$/);
    },
    still,
);

pageTest(
    "a scenario that runs away never freezes the page",
    async (page) => {
        await open(page);
        await Promise.all([
            page.waitForFunction(() => document.getElementById("stage")?.ariaBusy === "true"),
            write(page, "for (int i = 0; i < 2000000; i++) free(malloc(1 + i % 64));"),
        ]);
        await write(page, "a = malloc(8);");
        await shows(page, "#count", "1 / 1");
        for (const text of [
            "for (;;) free(malloc(8));",
            "int f(int n) { return f(n + 1) + 1; }\nf(0);",
            `a = malloc(${"(".repeat(20000)}`,
        ]) {
            await write(page, text);
            await page.locator("#problems .error").waitFor();
            await write(page, QUIZ);
            await shows(page, "#problems", "");
        }
        await shows(page, "#count", "3 / 3");
    },
    still,
);

pageTest(
    "it follows the dark setting",
    async (page) => {
        await open(page);
        await drawsAsLinux(page, "heap_2_vs_heap_4", "--step", "0", "--theme", "dark");
        await page.emulateMedia({ colorScheme: "light" });
        await drawsAsLinux(page, "heap_2_vs_heap_4", "--step", "0");
    },
    { ...still, colorScheme: "dark", viewport: { width: 1920, height: 1080 } },
);

pageTest(
    "on a phone all fits, and fingers step and zoom",
    async (page) => {
        await open(page);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
        await touch(page, [[0.8, 0.5]], [[0.5, 0.5]], [[0.2, 0.5]]);
        await shows(page, "#count", /^1 /);
        await touch(page, [[0.2, 0.5]], [[0.5, 0.5]], [[0.8, 0.5]]);
        await shows(page, "#count", /^0 /);
        await write(page, "heap 256\na = pvPortMalloc(220);");
        await shows(page, "#count", "1 / 1");
        await page.evaluate(() => scrollTo(0, 0));
        await touch(
            page,
            [
                [0.45, 0.5],
                [0.55, 0.5],
            ],
            [
                [0.3, 0.5],
                [0.7, 0.5],
            ],
            [
                [0.2, 0.5],
                [0.8, 0.5],
            ],
        );
        await page.getByRole("button", { name: "Show the whole heap" }).tap();
    },
    { ...still, ...phone },
);

pageTest(
    "Tab reaches every control, and leaves the editor",
    async (page) => {
        await open(page);
        const reached = new Set();
        for (let i = 0; i < 45; i++) {
            await page.keyboard.press("Tab");
            reached.add(
                await page.evaluate(
                    () => document.activeElement?.id || document.activeElement?.ariaLabel,
                ),
            );
        }
        for (const id of "lessons open link save picture play place speed Scenario heap_4 heap options".split(
            " ",
        )) {
            assert.ok(reached.has(id), id);
        }
    },
    still,
);

pageTest("a board is watched through Web Serial", async (page) => {
    // A headless browser has no port to choose, so this one stands in.
    await page.addInitScript(() => {
        const port = {
            readable: new ReadableStream({
                start(stream) {
                    addEventListener("message", ({ data }) =>
                        stream.enqueue(new TextEncoder().encode(data)),
                    );
                },
            }),
            open: async (/** @type {SerialOptions} */ options) =>
                sessionStorage.setItem("baud", String(options.baudRate)),
            close: async () => sessionStorage.setItem("closed", "yes"),
        };
        Object.defineProperty(navigator, "serial", { value: { requestPort: async () => port } });
    });
    const send = (/** @type {string} */ text) =>
        page.evaluate((data) => postMessage(data, "*"), text);
    await open(page);
    await page.getByRole("button", { name: "Board" }).click();
    await page.getByLabel("Baud rate").fill("74880");
    await page.getByRole("button", { name: "Choose a port" }).click();
    await shows(page, "#file-name", "board.log");
    await send("boot\r\nheapreel: malloc addr=0x20000008 size=24\r\nheapreel: free ad");
    await until(() => page.locator("#place").getAttribute("max"), "1");
    await send("dr=0x20000008\r\n");
    await until(() => page.locator("#place").getAttribute("max"), "2");
    await shows(page, "#count", "Live");
    await page.getByRole("button", { name: "Disconnect" }).click();
    await shows(page, "#count", "2 / 2");
    assert.deepEqual(await page.evaluate(() => [sessionStorage.baud, sessionStorage.closed]), [
        "74880",
        "yes",
    ]);
});

pageTest(
    "the editor indents by braces, and not after a directive",
    async (page) => {
        await open(page);
        await write(page, "heap 256");
        await page.keyboard.type('\nsay "Two."\nfor (int i = 0; i < 2; i++) {\nfree(malloc(8));');
        assert.deepEqual(await page.locator(".cm-line").allTextContents(), [
            "heap 256",
            'say "Two."',
            "for (int i = 0; i < 2; i++) {",
            "    free(malloc(8));",
            "}",
        ]);
        await shows(page, "#count", "4 / 4");
    },
    still,
);
