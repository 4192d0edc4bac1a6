import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { openPage } from "./browser.js";
import { root, startDemo } from "./harness.js";

test("uploads", async (t) => {
  const server = await startDemo(t);
  const { token } = await server.logIn("demo");

  await t.test("curl sends a file as the body", () => {
    const args = ["-sS", "--noproxy", "*", "-H", `Authorization: Bearer ${token}`, "--data-binary", `@${root}/docs/example.png`];
    const answer = JSON.parse(execFileSync("curl", [...args, `${server.site}/uploads`], { encoding: "utf8" }));
    assert.deepEqual(Object.keys(answer).sort(), ["height", "id", "url", "width"]);
  });

  const app = createServer((_, response) => response.end("<!doctype html><title>Another origin</title>")).listen(0, "127.0.0.1");
  await once(app, "listening");
  t.after(() => (app.close(), app.closeAllConnections()));
  const page = await openPage(t);
  await page.goto(`http://127.0.0.1:${app.address().port}/`);

  // The browser encodes a picture, uploads it and decodes what is served, so it is the judge of the colours too.
  for (const type of ["image/jpeg", "image/png", "image/webp"]) {
    for (const colorSpace of ["srgb", "display-p3"]) {
      await t.test(`a page on another origin sends ${type} in ${colorSpace} as FormData`, async () => {
        const { sent, served } = await page.evaluate(
          async ({ site, token, type, colorSpace }) => {
            const canvas = () => new OffscreenCanvas(96, 32).getContext("2d", { colorSpace });
            const drawn = canvas();
            ["black", "white", `color(${colorSpace} 0.9 0.1 0.2)`].forEach((color, i) => {
              drawn.fillStyle = color;
              drawn.fillRect(32 * i, 0, 32, 32);
            });
            const body = new FormData();
            body.append("file", await drawn.canvas.convertToBlob({ type, quality: 0.95 }), "photo");
            const response = await fetch(`${site}/uploads`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
            const shown = canvas();
            shown.drawImage(await createImageBitmap(await (await fetch(site + (await response.json()).url)).blob()), 0, 0);
            const samples = (context) => [16, 48, 80].flatMap((x) => [...context.getImageData(x, 16, 1, 1).data]);
            return { sent: samples(drawn), served: samples(shown) };
          },
          { site: server.site, token, type, colorSpace },
        );
        assert.ok(sent.every((value, i) => Math.abs(value - served[i]) <= 5), `sent ${sent}, and got ${served}`);
      });
    }
  }
});
