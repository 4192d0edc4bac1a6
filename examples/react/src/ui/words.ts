/** Writes a count with its noun: "1 reply", "2 replies". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** Writes one of the counts that the server stops at 100. */
export function capped(count: number): string {
  return count < 100 ? String(count) : "99+";
}

/** Writes a time as the API takes it. */
export function daysFromNow(days: number): string {
  return new Date(Date.now() + days * 24 * 60 * 60 * 1000).toISOString();
}
