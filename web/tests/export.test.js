// The page that `heapreel render -o OUT.html` writes.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { heapreel, pageTest, phone, pixels, scratch, shows, touch, until } from "./browser.js";

const TITLE = "</script><img src=x onerror=alert(1)> <!--";
writeFileSync(
    join(scratch, "quiz.heap"),
    `heap 256
title "${TITLE}"
a = pvPortMalloc(40);
ask "Will 300 bytes fit?"
b = pvPortMalloc(300);
vPortFree(a);
`,
);
heapreel("render", "quiz.heap", "--speed", "4", "-o", "quiz.html");
const quiz = pathToFileURL(join(scratch, "quiz.html")).href;

pageTest("it plays by itself, and waits at the question", async (page) => {
    await page.goto(quiz);
    await shows(page, "#words", /Will 300 bytes fit\?/);
    await page.waitForTimeout(2500); // Longer than the question lasts in a GIF.
    await shows(page, "#count", "2 / 4");
    await page.locator("canvas").click();
    await shows(page, "#count", "4 / 4");
    assert.equal(await page.title(), TITLE);
    assert.equal(await page.locator("img").count(), 0);
});

pageTest(
    "each stop has the pixels of its still, forward and back",
    async (page) => {
        heapreel("render", "heap_2_vs_heap_4", "--speed", "4", "-o", "flagship.html");
        heapreel("render", "heap_2_vs_heap_4", "--stills", "-o", "stills/");
        await page.goto(pathToFileURL(join(scratch, "flagship.html")).href);
        const names = readdirSync(join(scratch, "stills")).sort();
        const stills = await Promise.all(
            names.map((name) => pixels(page, readFileSync(join(scratch, "stills", name)))),
        );
        for (const [stop, still] of stills.entries()) {
            await shows(page, "#count", `${stop} / ${stills.length - 1}`);
            assert.equal(await pixels(page), still);
            await page.keyboard.press("ArrowRight");
        }
        for (const still of stills.reverse()) {
            await until(() => pixels(page), still);
            await page.keyboard.press("PageUp");
        }
    },
    { reducedMotion: "reduce" },
);

pageTest(
    "swipes and buttons step on a phone",
    async (page) => {
        await page.goto(quiz);
        await shows(page, "#count", "0 / 4");
        await touch(page, [[0.8, 0.5]], [[0.5, 0.5]], [[0.2, 0.5]]);
        await shows(page, "#count", "1 / 4");
        await page.getByRole("button", { name: "Next" }).tap();
        await shows(page, "#count", "2 / 4");
        await touch(page, [[0.2, 0.5]], [[0.5, 0.5]], [[0.8, 0.5]]);
        await shows(page, "#count", "1 / 4");
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    },
    { ...phone, reducedMotion: "reduce" },
);
