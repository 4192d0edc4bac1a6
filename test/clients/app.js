import { inspect, lanHost, openPage } from "./browser.js";
import { root, start, startServer } from "./harness.js";

const devices = {
  desktop: { viewport: { width: 900, height: 760 } },
  phone: { viewport: { width: 320, height: 640 }, hasTouch: true, colorScheme: "dark" },
};

const device = devices[process.env.DEVICE ?? "desktop"];

/** Opens the built example app over plain HTTP, on the device that DEVICE names, and returns ways to use it. */
export async function openApp(t, { features, mode = "preview" } = {}) {
  const server = await startServer(t, features);
  const vite = await start(t, "node_modules/.bin/vite", [mode, "--host=127.0.0.1", "--port=0"], {
    cwd: `${root}/examples/react`,
    env: { ...process.env, FANLINE_URL: server.site, __VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS: lanHost },
  });
  const site = vite.site.replace("127.0.0.1", lanHost);
  /** Each device is a browser of its own. */
  const openDevice = async () => controlsOf(await openPage(t, device), site);
  return { server, site, openDevice, ...(await openDevice()) };
}

/** A picture that the tests upload. */
export const photo = `${root}/docs/example.png`;

async function controlsOf(page, site) {
  await page.route("**/picture.png", (route) => route.fulfill({ path: photo }));
  const button = (name, within = page) => within.getByRole("button", { name, exact: typeof name === "string" });
  const link = (name, within = page) => within.getByRole("link", { name });
  const cards = page.locator("main article.card");
  const choose = async (menu, item, within = page) => {
    await button(menu, within).click();
    await page.getByRole("menuitem", { name: item, exact: typeof item === "string" }).click();
  };
  /** Waits until nothing near the viewport is loading. */
  const settled = () => page.waitForFunction(() => document.querySelector("main") &&
    ![...document.querySelectorAll(".end")].some((end) => end.textContent === "Loading…" && end.getBoundingClientRect().top < innerHeight));
  return {
    page, button, link, cards, choose,
    heading: (name) => page.getByRole("heading", { name, level: 1 }).waitFor(),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    gone: (locator) => locator.waitFor({ state: "detached" }),
    card: (text) => cards.filter({ hasText: text }).first(),
    visit: (path) => page.goto(site + path),
    goTo: (name) => link(name, page.getByRole("navigation")).click(),
    look: (name) => settled().then(() => inspect(page, name)),
    /** Fills the open dialog's fields, and answers it. */
    answer: async (action, fields = {}) => {
      const dialog = page.getByRole("dialog");
      for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
      await button(action, dialog).click();
      await dialog.waitFor({ state: "detached" });
    },
    /** Takes back what a toast tells of. */
    undo: (text) => button("Undo", page.locator("[data-sonner-toast]", { hasText: text })).click(),
    /** Skips the log-in form. */
    become: async (user, path = "/") => {
      await page.goto(`${site}/picture.png`);
      await page.evaluate((token) => (sessionStorage.clear(), localStorage.setItem("fanline-token", token)), user.token);
      await page.goto(site + path);
    },
    /** Scrolls until the list has so many entries. */
    scrollTo: async (count) => {
      for (let have = 0; have < count; have += 20) await page.locator(".entry").nth(have + 19).scrollIntoViewIfNeeded();
    },
    hasFocus: (locator) => locator.and(page.locator(":focus-within")).waitFor(),
    /** Waits until an element is wholly in the viewport, below the top bar. */
    inView: async (locator) => page.waitForFunction((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= document.querySelector("nav").offsetHeight && bottom <= innerHeight;
    }, await locator.elementHandle()),
  };
}
