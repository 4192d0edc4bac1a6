import { headers, url } from "./client";
import { Refusal } from "./errors";

// Uploads, pictures and the export are plain HTTP routes beside /graphql.

const CODES: Partial<Record<number, string>> = {
  400: "DAMAGED",
  401: "FORBIDDEN",
  403: "FORBIDDEN",
  413: "TOO_LARGE",
  415: "NOT_A_PICTURE",
  422: "DAMAGED",
  429: "RATE_LIMITED",
};

async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(new URL(path, url), { ...init, headers });
  if (!response.ok) throw new Refusal(CODES[response.status] ?? "UNAVAILABLE");
  return response;
}

export interface Upload {
  id: string;
  url: string;
}

/** Uploads a picture. Only the viewer sees it until a mutation attaches it by its id. */
export async function upload(file: File): Promise<Upload> {
  return (await request("/uploads", { method: "POST", body: file })).json();
}

/** Returns the address of a picture. That of an upload may be a path on Fanline's server. */
export function pictureAt(address: string): string {
  return address.startsWith("/media/") ? new URL(address, url).href : address;
}

/** Saves a ZIP of the viewer's data. A plain link cannot, because the route needs the token. */
export async function downloadOwnData(): Promise<void> {
  const href = URL.createObjectURL(await (await request("/export")).blob());
  Object.assign(document.createElement("a"), { href, download: "my-data.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
