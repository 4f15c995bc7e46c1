// The map with a server behind it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { downloaded, find, folder, open, picture, run, serve, start } from "./support.js";

const numbers = (count) => Array.from({ length: count }, (_, number) => number).join(" ");
const SLOW = `SELECT (COUNT(*) AS ?n) { ${[..."abcd"].map((name) => `VALUES ?${name} { ${numbers(300)} }`).join(" ")} }`;
let states = 0;

async function openDemo(context, hash = "#view=query") {
  const state = `demo${states++}`;
  run(`demo --state ${state}`);
  const served = await serve(context, state);
  return { ...served, state, page: await open(context, served.address + hash) };
}

async function ask(page, query) {
  await page.fill("#sparql", query);
  await page.click("#run");
  await page.locator("#cancel:disabled").waitFor();
  return page.textContent("#answer");
}

test("the latest query's answer stays, and Cancel works", async (context) => {
  const { page, address } = await openDemo(context);
  assert.equal(await page.isVisible("#filters"), false);
  await page.fill("#sparql", SLOW);
  const abandoned = page.waitForEvent("requestfailed");
  await page.click("#run");
  assert.equal(await ask(page, "ASK {}"), "true");
  await abandoned;
  assert.equal(await page.textContent("#answer"), "true");
  await page.fill("#sparql", SLOW);
  await page.click("#run");
  await page.click("#cancel");
  await page.getByText("Cancelled.").waitFor();
  execFileSync(process.env.PYTHON ?? "python3", ["tests/browser/sparql_client.py", `${address}sparql`], { stdio: "inherit" });
});

test("every row can be reached and saved", async (context) => {
  const { page } = await openDemo(context);
  assert.match(await ask(page, `SELECT ?a ?b ("=1,2" AS ?c) { VALUES ?a { ${numbers(126)} } VALUES ?b { ${numbers(123)} } } ORDER BY ?a ?b`), /^15,498 rows/);
  await page.getByLabel("Rows").selectOption("15000");
  assert.equal(await page.locator("#answer tr").last().textContent(), "125122=1,2");
  const lines = (await downloaded(page, "Save as CSV")).split("\r\n");
  assert.deepEqual([lines.length, lines.at(-2)], [15_500, `125,122,"'=1,2"`]);
});

test("a typed query outlasts an example and a reload, and slips are explained", async (context) => {
  const { page } = await openDemo(context);
  assert.match(await ask(page, await page.inputValue("#sparql")), /^16 rows/);
  await page.fill("#sparql", "ASK { # mine");
  await page.selectOption("#examples", { index: 2 });
  await page.selectOption("#examples", "Your query");
  assert.equal(await page.inputValue("#sparql"), "ASK { # mine");
  await page.reload();
  assert.equal(await page.inputValue("#sparql"), "ASK { # mine");
  for (const [query, message] of [
    ["SELCT * { ?a ?b ?c }", /line 1, column 1: .*did you mean SELECT/],
    ["SELECT * {\n?a foaf:name ?n\n?a foaf:knows ?b }", /line 2, column 16: a dot is missing/],
    ["SELECT * { ?a zz:name ?n }", /column 15: unknown prefix "zz"/],
    ["SELECT * { ?a rev:raiting ?n }", /^line 1: nothing here uses rev:raiting; did you mean rev:rating\?/],
  ]) {
    assert.match(await ask(page, query), message);
  }
});

test("the page says when it is out of date, and recovers", async (context) => {
  const { page, state, server, address } = await openDemo(context);
  const recovered = () => page.locator("#notice").waitFor({ state: "hidden" });
  await ask(page, "SELECT * { ?a foaf:name ?n }");
  assert.equal(await page.isVisible("#outdated"), false);

  await page.route(/api\/map/, (route) => route.fulfill({ body: '{"version":"1","circle":{"peo' }), { times: 1 });
  await page.getByText("The server does not answer").waitFor();
  run(`forget eve.example --state ${state}`);
  await page.getByText("15 people").waitFor();
  assert.ok(await page.isVisible("#outdated"));

  writeFileSync(join(folder, state, "overrides.txt"), "smae a.example");
  await page.getByText(/out of date.*overrides\.txt.*line 1/).waitFor();
  writeFileSync(join(folder, state, "overrides.txt"), "");
  await recovered();

  server.kill();
  await page.getByText("The server does not answer").waitFor();
  await serve(context, state, new URL(address).port);
  await recovered();
});

test("a running crawl keeps the selection, the view and the focus, and a killed one is named", async (context) => {
  let letBoMove;
  const mayBoMove = new Promise((done) => (letBoMove = done));
  const card = (name) => `<p class=h-card><b class=p-name>${name}</b></p>`;
  const proxy = createServer(async ({ url }, response) => {
    if (url === "http://ada.example/") response.end(card("Ada") + ["bo", "slow"].map((to) => `<a rel=friend href=//${to}.example>${to}</a>`).join(""));
    else if (url === "http://bo.example/") response.writeHead(301, { Location: await mayBoMove }).end();
    else if (url === "http://new.example/") response.end(card("Bo Anew"));
    else if (url !== "http://slow.example/") response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  context.after(() => proxy.close().closeAllConnections());
  await once(proxy, "listening");
  const crawl = start(context, `--seed http://ada.example/ --delay 0 --timeout 600 --state live --proxy http://127.0.0.1:${proxy.address().port}`);
  await once(proxy, "request");

  const page = await open(context, (await serve(context, "live")).address);
  await page.getByText("3 people").waitFor();
  await page.getByText("A crawl is running").waitFor();
  await find(page, "bo.example");
  await page.fill("#search", "");
  await page.locator("canvas").press("ArrowLeft");
  await page.locator("aside [data-key^='chain']").first().focus();
  
  letBoMove("http://new.example/");
  await page.locator("aside h2").getByText("Bo Anew").waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Ada");
  const panned = await picture(page);
  await page.click("#zoom-fit");
  assert.ok(panned !== (await picture(page)));
  crawl.kill("SIGKILL");
  await page.getByText("The crawl was interrupted").waitFor();
});
