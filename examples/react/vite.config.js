import { defineConfig } from "vite";

const fanline = { target: process.env.FANLINE_URL ?? "http://127.0.0.1:8080", ws: true };

// The app asks its own origin for Fanline's routes, so it needs no CORS setting and works from any host name.
export default defineConfig({
  server: { proxy: { "/graphql": fanline, "/uploads": fanline, "/media/": fanline, "/export": fanline } },
  // Libraries mark their modules with "use client", which means nothing to an app that runs only in the browser.
  build: { chunkSizeWarningLimit: 1000, rolldownOptions: { checks: { moduleLevelDirective: false } } },
});
