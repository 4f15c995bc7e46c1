// SCREENSHOTS=DIR saves what the map looks like, and prints how long it takes to draw.
import { test } from "node:test";
import { find, folder, generate, nextFrames, open, run } from "./support.js";

test("screenshots and timings", { skip: !process.env.SCREENSHOTS }, async (context) => {
  run("demo -o demo.html");
  for (const [size, url] of [[16, `file://${folder}/demo.html`], [300, generate(300)], [5000, generate(5000)]]) {
    for (const [width, height] of [[1280, 760], [390, 720]]) {
      for (const colorScheme of ["light", "dark"]) {
        const page = await open(context, url, { viewport: { width, height }, colorScheme });
        const name = `${process.env.SCREENSHOTS}/${size}-${width}-${colorScheme}`;
        const opened = await nextFrames(page);
        await page.screenshot({ path: `${name}.png` });
        const whole = await frameTime(page);
        await find(page, "Ivo");
        await page.fill("#search", "");
        await page.screenshot({ path: `${name}-selected.png` });
        for (let step = 0; step < 4; step++) await page.locator("canvas").press("+");
        const times = [opened, whole, await frameTime(page)].map(Math.round);
        console.log(`${size} people at ${width}: drawn after ${times[0]} ms; a frame of panning takes ${times[1]} ms, and ${times[2]} zoomed in`);
        await page.close();
      }
    }
  }
});

function frameTime(page) {
  return page.evaluate(async () => {
    const began = performance.now();
    for (let turn = 0; turn < 60; turn++) {
      document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { key: turn % 2 ? "ArrowLeft" : "ArrowRight" }));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - began) / 60;
  });
}
