// The binary in a scratch folder, headless Chromium, and generated circles.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const binary = resolve(process.env.XFN_CRAWL ?? "target/release/xfn-crawl");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
export const folder = mkdtempSync(join(tmpdir(), "map-"));

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const run = (line) => execFileSync(binary, ["-q", ...line.split(" ")], { cwd: folder });

export function start(context, line) {
  const child = spawn(binary, line.split(" "), { cwd: folder });
  context.after(() => child.kill());
  return child;
}

export async function serve(context, state, port = 0) {
  const server = start(context, `serve --listen ${port} --state ${state}`);
  const [address] = String(await once(server.stderr, "data")).match(/http:\S+/);
  return { server, address };
}

/** Requests to other hosts are noted, and get an empty answer. An error in the page fails the test. */
export async function open(context, url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(20_000);
  const outside = [];
  const errors = [];
  const isOutside = (target) => target.hostname && target.hostname !== "127.0.0.1";
  await page.route(isOutside, (route) => outside.push(route.request().url()) && route.fulfill({ body: "" }));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Policy|Trusted/.test(message.text()) && errors.push(message.text()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return Object.assign(page, { outside });
}

export async function find(page, text) {
  await page.fill("#search", text);
  await page.keyboard.press("Enter");
  return page.textContent("aside h2");
}

export const nextFrames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now())))));

export async function picture(page) {
  await nextFrames(page);
  return page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFileSync(await download.path(), "utf8");
}

export function capture(url, http, year = 2026) {
  const head = `WARC-Type: response\r\nWARC-Target-URI: ${url}\r\nWARC-Date: ${year}-01-01T00:00:00Z`;
  return `WARC/1.1\r\n${head}\r\nContent-Length: ${Buffer.byteLength(http)}\r\n\r\n${http}\r\n\r\n`;
}

export const SCRIPT_NAME = "</script><script>window.ran=1</script><img src=x>";
const FIRST_NAMES = "Ada Bo Cy Dee Eli Flo Gus Hana Ivo Jun Kit Lou Mo Noor Oli Pia Rae Tam Uma Vic Wen Xia Zoe".split(" ");
const LAST_NAMES = "Lind Okafor Marsh Sato Petrov Park Moreau Haddad Amari Silva Novak Berg Costa Diaz Holm Ito Kaur".split(" ");

/** Exports a circle of 12 planted groups, with 70% of its links inside them. */
export function generate(size) {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const special = { [size - 1]: SCRIPT_NAME.replaceAll("<", "&lt;"), [size - 2]: "Søren Ågård", [size - 3]: "ليلى حداد" };
  const person = (n) => {
    const friend = () => {
      const other = Math.floor(random() ** 1.7 * size);
      return random() < 0.67 ? other - (other % 12) + (n % 12) : other;
    };
    const friends = [n + 12, ...Array.from({ length: n ? 12 : 40 }, friend), ...(n ? [] : Object.keys(special))];
    const link = (to) => (to < size ? `<a rel="${to % 4 ? "friend" : "following"}" href="//p${to}.example/"></a>` : "");
    const name = special[n] ?? `${FIRST_NAMES[n % 23]} ${LAST_NAMES[n % 17]}`;
    const card = `<p class=h-card><b class=p-name>${name}</b><img class=u-photo src=//photos.example/${n}.png></p>`;
    return capture(`http://p${n}.example/`, `HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n${card}${friends.map(link).join("")}`);
  };
  writeFileSync(join(folder, "web.warc"), Array.from({ length: size }, (_, n) => person(n)).join(""));
  run(`import web.warc --state ${size}`);
  run(`--seed http://p0.example/ --offline --depth 99 --state ${size} -o ${size}.html`);
  return `file://${folder}/${size}.html`;
}
