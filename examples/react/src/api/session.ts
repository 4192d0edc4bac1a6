const TOKEN = "fanline-token";

/** The token that this page was loaded with, or null when nobody is signed in. */
export const token = localStorage.getItem(TOKEN);

/** Starts the app afresh, so that nothing that was kept for one user is shown to the next. */
function restart(): void {
  sessionStorage.clear();
  location.reload();
}

export function switchUser(next: string | null): void {
  if (next) localStorage.setItem(TOKEN, next);
  else localStorage.removeItem(TOKEN);
  restart();
}

// The app's other tabs follow.
addEventListener("storage", (event) => event.key === TOKEN && restart());
