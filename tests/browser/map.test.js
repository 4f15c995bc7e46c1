// Drives the map in headless Chromium, as a file and behind `serve`. SCREENSHOTS=DIR also saves what it looks like.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const binary = resolve(process.env.XFN_CRAWL ?? "target/release/xfn-crawl");
const folder = mkdtempSync(join(tmpdir(), "map-"));
const run = (line) => execFileSync(binary, ["-q", ...line.split(" ")], { cwd: folder });
const SCRIPT_NAME = "</script><script>window.ran=1</script><img src=x>";
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
  run("demo --state demo -o demo.html");
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Exports a generated circle, in which `p1` has a script for a name. */
function generate(size) {
  const record = (n) => {
    const friends = n ? [0, 1, 2].map((k) => 1 + Math.floor((((n * 7919 + k * 104729) % 9973) / 9973) ** 3 * (size - 1))) : [];
    const children = n ? Array.from({ length: 12 }, (_, k) => 14 + 12 * n + k - 11) : Array.from({ length: 14 }, (_, k) => k + 1);
    const link = (to) => `<a rel="${to % 4 ? "friend" : "following"}" href="//p${to}.example/"></a>`;
    const name = n === 1 ? SCRIPT_NAME.replaceAll("<", "&lt;") : `Person ${n}`;
    const card = `<p class=h-card><b class=p-name>${name}</b><img class=u-photo src=//photos.example/${n}.png></p>`;
    const http = `HTTP/1.1 200 OK\r\n\r\n${card}${[...children, ...friends].filter((to) => to < size).map(link).join("")}`;
    const head = `WARC-Type: response\r\nWARC-Target-URI: http://p${n}.example/\r\nWARC-Date: 2027-01-01T00:00:00Z`;
    return `WARC/1.1\r\n${head}\r\nContent-Length: ${http.length}\r\n\r\n${http}\r\n\r\n`;
  };
  writeFileSync(join(folder, "web.warc"), Array.from({ length: size }, (_, n) => record(n)).join(""));
  run(`import web.warc --state ${size}`);
  run(`--seed http://p0.example/ --offline --depth 9 --state ${size} -o ${size}.html`);
  return `file://${folder}/${size}.html`;
}

/** Requests to other hosts are noted, and never sent. */
async function open(url, options = {}) {
  const page = await browser.newPage(options);
  const [outside, errors] = [[], []];
  await page.route((target) => target.hostname && target.hostname !== "127.0.0.1", (route) => outside.push(route.request().url()) && route.fulfill({ body: "" }));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Policy|Trusted/.test(message.text()) && errors.push(message.text()));
  await page.goto(url);
  return { page, outside, errors };
}

async function searchAndSelect(page) {
  await page.fill("#search", "social.example/@IVO");
  assert.equal(await page.textContent("#count"), "1 of 16 people");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("aside h2"), "Ivo Petrov");
  assert.deepEqual(await page.locator("aside ol .person").allTextContents(), ["Ada Lind", "Cy Marsh", "Ivo Petrov"]);
  await page.fill("#search", "");
}

test("the file can be searched, clicked, filtered and sorted", async () => {
  const { page, outside, errors } = await open(`file://${folder}/demo.html`);
  await searchAndSelect(page);
  await page.click("canvas");
  assert.match(await page.textContent("aside"), /^ALAda Lind.*code\.example\/ada.*does not link back/);
  await page.getByLabel("Blogroll").uncheck();
  assert.equal(await page.textContent("#count"), "14 of 16 people");
  await page.selectOption("#hops", "1");
  await page.click("#show-table");
  await page.getByRole("button", { name: "Name" }).press("Enter");
  assert.deepEqual((await page.locator("#rows .person").allTextContents()).slice(0, 3), ["Ada Lind", "Bo Okafor", "Cy Marsh"]);
  assert.equal(await page.getAttribute("#headings th", "aria-sort"), "ascending");
  assert.deepEqual([outside, errors], [[], []]);
});

test("a name that is a script stays text, and photos wait to be asked for", async () => {
  const { page, outside, errors } = await open(generate(6000));
  assert.equal(await page.textContent("#count"), "5,000 people, the most trusted of 6,000");
  await page.fill("#search", "window.ran");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("aside h2"), SCRIPT_NAME);
  assert.deepEqual([await page.evaluate(() => window.ran), outside], [undefined, []]);
  await Promise.all([page.waitForResponse(/photos/), page.getByText("Load photos").click()]);
  assert.deepEqual([outside, errors], [["http://photos.example/1.png"], []]);
});

test("the server has the same map, answers queries and follows the state", async (context) => {
  const server = spawn(binary, ["serve", "--listen", "0", "--state", "demo"], { cwd: folder });
  context.after(() => server.kill());
  const [address] = String(await once(server.stderr, "data")).match(/http:\S+/);
  const { page, outside, errors } = await open(address);
  await searchAndSelect(page);
  await page.click("#show-query");
  await page.click("#run");
  assert.equal(await page.locator("#answer td").first().textContent(), "Bo Okafor");
  execFileSync(process.env.PYTHON ?? "python3", ["tests/browser/sparql_client.py", `${address}sparql`], { stdio: "inherit" });
  run("forget eve.example --state demo");
  await page.getByText("15 people").waitFor();
  assert.deepEqual([outside, errors], [[], []]);
});

test("screenshots and timings", { skip: !process.env.SCREENSHOTS }, async () => {
  for (const [name, url, who] of [["demo", `file://${folder}/demo.html`, "ivo"], ["2000", generate(2000), "Person 777"], ["5000", generate(5000), ""]]) {
    for (const [width, height, colorScheme] of [[1280, 760, "light"], [390, 800, "dark"]]) {
      const { page } = await open(url, { viewport: { width, height }, colorScheme });
      const frames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))));
      const opened = await page.evaluate(frames);
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${width}.png` });
      await page.fill("#search", who);
      await page.keyboard.press("Enter");
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${width}-selected.png` });
      const frame = await page.evaluate(async () => {
        const began = performance.now();
        for (let turn = 0; turn < 60; turn++) {
          document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { key: turn % 2 ? "ArrowLeft" : "ArrowRight" }));
          await new Promise(requestAnimationFrame);
        }
        return (performance.now() - began) / 60;
      });
      console.log(`${name} at ${width}: drawn after ${opened.toFixed(0)} ms, and ${frame.toFixed(0)} ms a frame while panning`);
      await page.close();
    }
  }
});
