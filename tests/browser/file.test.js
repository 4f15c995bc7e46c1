// The map as a file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SCRIPT_NAME, downloaded, find, folder, generate, nextFrames, open, picture, run } from "./support.js";

run("demo -o demo.html");
const demo = `file://${folder}/demo.html`;
const large = generate(6000);
const chain = (page) => page.locator("aside ol .person").allTextContents();
const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

test("the address holds the person, the view and the filters", async (context) => {
  const page = await open(context, demo);
  await page.getByLabel("Blogroll").uncheck();
  await page.click("#show-table");
  await page.getByRole("button", { name: "Bo Okafor", exact: true }).click();
  await page.locator("aside").getByRole("button", { name: "Kit Moreau" }).click();
  await page.goBack();
  const shared = await open(context, page.url());
  await page.reload();
  for (const each of [page, shared]) {
    assert.equal(await each.textContent("aside h2"), "Bo Okafor");
    assert.equal(await each.textContent("#count"), "14 of 16 people");
    assert.ok(await each.isVisible("#table"));
  }
  assert.deepEqual(page.outside, []);
});

test("each tie has its own page, and chains obey the filters or say that they do not", async (context) => {
  const page = await open(context, demo);
  await find(page, "kit");
  assert.deepEqual(await page.locator(".tie").allTextContents(), [
    "friend, met, on ada.example",
    "vouch, on ada.example/human.json",
    "foaf, on bo.example/foaf.rdf",
  ]);
  await page.getByLabel("XFN").uncheck();
  await find(page, "bo.example");
  assert.deepEqual(await page.locator(".tie").allTextContents(), ["vouch, on ada.example/human.json"]);
  assert.match(await page.textContent("aside"), /Ivo Petrov friend, met · mutual · hidden by the filters/);
  await page.fill("#search", "");
  await page.locator("aside").getByRole("button", { name: "Ivo Petrov" }).first().click();
  assert.match(await page.textContent("aside"), /This chain does not obey the filters/);
  assert.deepEqual(await chain(page), ["Ada Lind", "Cy Marsh", "Ivo Petrov"]);
});

test("a search finds people by any address, or says why not", async (context) => {
  const page = await open(context, demo);
  for (const text of ["www.ivo.example", "ivo.example/about", "https://ivo.example/2026/a-post/", "@ivo@social.example"]) {
    assert.equal(await find(page, text), "Ivo Petrov", text);
  }
  assert.equal(await find(page, "old-blogs.example/dee"), "Dee Lind");
  assert.match(await page.textContent("aside"), /Old addressesold-blogs\.example\/dee/);
  await page.selectOption("#hops", "1");
  await page.fill("#search", "Kit");
  assert.match(await page.textContent("#found"), /^The filters hide 1 person/);
  await page.getByText("Clear the filters").click();
  assert.equal(await page.textContent("#count"), "1 of 16 people");
  assert.equal(await find(await open(context, large), "soren agard"), "Søren Ågård");
});

test("the focus follows into the details, and returns", async (context) => {
  const page = await open(context, demo);
  await find(page, "ivo");
  assert.equal(await focused(page), "details");
  await page.keyboard.press("Escape");
  assert.deepEqual([await focused(page), await page.inputValue("#search")], ["search", "ivo"]);
  await page.click("#show-table");
  await page.getByRole("button", { name: "Ivo Petrov" }).press("Enter");
  await page.keyboard.press("Escape");
  assert.deepEqual([await focused(page), await page.isVisible("aside")], ["Ivo Petrov", false]);
});

test("a phone has room for the details", async (context) => {
  for (const [width, height, least] of [[390, 720, 400], [667, 320, 300]]) {
    const page = await open(context, demo, { viewport: { width, height } });
    await find(page, "bo okafor");
    const box = await page.locator("aside").boundingBox();
    assert.ok(box.height >= least && box.width >= 380 && box.y + box.height <= height + 1, JSON.stringify(box));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});

test("sorting shows the first rows, and zooming keeps the selected person", async (context) => {
  const page = await open(context, `${large}#view=table`);
  await page.locator("#table").evaluate((view) => view.scrollTo(0, 3000));
  await page.getByRole("button", { name: "Listed by" }).click();
  assert.equal(await page.locator("#table").evaluate((view) => view.scrollTop), 0);
  await page.locator("#table .person").first().click();
  const listed = Number((await page.textContent("aside")).match(/Listed by (\d+)/)[1]);
  const beyond = Number((await page.textContent("aside")).match(/(\d+) more, who/)?.[1] ?? 0);
  assert.ok(listed > 50);
  assert.equal((await page.locator("aside [data-key^='in ']").count()) + beyond, listed);

  await page.click("#show-map");
  await find(page, "p5998.example");
  for (let step = 0; step < 7; step++) await page.locator("canvas").press("+");
  await nextFrames(page);
  // Only the selected person's chain is in the accent colour.
  const hasChain = await page.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).includes(0xffbf5f1f);
  });
  assert.ok(hasChain);
});

test("suggestions and links have reasons, and ticked people's feeds download", async (context) => {
  const page = await open(context, `${demo}#view=health`);
  assert.match(await page.textContent("#health"), /Dee Lindmoved.*now at http:\/\/dee\.example\//);
  await page.getByLabel("Tick Bo Okafor").check();
  await page.click("#show-suggestions");
  assert.match(await page.textContent("#suggestions tbody tr"), /^Ivo Petrov.*listed by .Cy Marsh. and .Bo Okafor/);
  const opml = await downloaded(page, "Download their feeds");
  assert.deepEqual(opml.match(/xmlUrl="[^"]*"/g), ['xmlUrl="http://bo.example/feed.xml"']);
});

test("names stay text, and a photo waits to be asked for and falls back to initials", async (context) => {
  const page = await open(context, large);
  assert.equal(await page.textContent("#count"), "5,000 people, the most trusted of 6,000");
  assert.equal(await find(page, "window.ran"), SCRIPT_NAME);
  assert.deepEqual([await page.evaluate(() => window.ran), page.outside], [undefined, []]);
  await find(page, "حداد");
  assert.equal(await page.locator("aside h2").evaluate((name) => getComputedStyle(name).direction), "rtl");
  await find(page, "Søren");
  await Promise.all([page.waitForResponse(/photos/), page.getByText("Load photos").click()]);
  assert.equal(await page.textContent("span.face"), "SÅ");
  assert.deepEqual(page.outside, ["http://photos.example/5998.png"]);
});

test("one circle gives one picture, which says how many links it draws", async (context) => {
  const first = await open(context, large);
  const before = await picture(first);
  assert.match(await first.textContent("#key"), /^Bands stand for the [\d,]+ links between communities\. 0 of the [\d,]+ within/);
  run("export --state 6000 -o again.html");
  assert.ok(before === (await picture(await open(context, `file://${folder}/again.html`))));
});
