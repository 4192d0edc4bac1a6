import { Bell, House, Menu as MenuIcon, Search, Sparkles, User } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { NavLink, Outlet, ScrollRestoration, useLocation, useNavigate, useNavigationType } from "react-router";
import { useScreenQuery } from "./api/screen";
import { useLive } from "./api/useLive";
import { graphql } from "./gql";
import { Suspension } from "./screens/Suspension";
import { Loaded } from "./ui/Loaded";
import { Menu } from "./ui/Menu";
import { capped } from "./ui/words";
import { logOut } from "./users/leaving";
import { SessionContext, useSettings, useViewer } from "./users/viewer";

const VIEWER = graphql(`
  query Viewer {
    viewer { ...Person isModerator unreadNotificationCount suspension { reason endsAt } }
    settings { id hasGroups hasSearch hasUploads maxContentLength reactions }
  }
`);
const UNREAD_CHANGED = graphql(`subscription UnreadChanged { unreadNotificationCountChanged { id } }`);

/** Surrounds every screen of a signed-in user. */
export function Shell(): ReactNode {
  const query = useScreenQuery(VIEWER, {});
  return (
    <div className="shell">
      <Loaded query={query}>
        {(session) => session.viewer?.suspension
          ? <Suspension viewer={session.viewer} />
          : <SessionContext value={session}><Navigation refetch={query.refetch} /><Screen /></SessionContext>}
      </Loaded>
    </div>
  );
}

function Navigation({ refetch }: { refetch: () => Promise<unknown> }): ReactNode {
  // A broken subscription reads the viewer again too. That is how the app learns that the server is away or the session has ended.
  useLive(UNREAD_CHANGED, refetch);
  const { handle, isModerator, unreadNotificationCount: unread } = useViewer();
  const navigate = useNavigate();
  const tab = (to: string, icon: ReactNode, label: string, badge?: ReactNode): ReactNode => (
    <NavLink to={to} end>{icon}<span className="label">{label}</span>{badge}</NavLink>
  );
  return (
    <nav>
      {tab("/", <House />, "Home")}
      {tab("/for-you", <Sparkles />, "For you")}
      {tab("/search", <Search />, "Search")}
      {tab("/notifications", <Bell />, "Notifications", !!unread && <span className="badge">{capped(unread)}</span>)}
      {tab(`/users/${handle}`, <User />, "Profile")}
      <Menu
        label="Menu"
        items={[
          useSettings().hasGroups && ["Groups", () => navigate("/groups")],
          ["Lists", () => navigate("/lists")],
          ["Bookmarks", () => navigate("/bookmarks")],
          ["Your comments", () => navigate("/comments")],
          ["Follow requests", () => navigate("/requests")],
          isModerator && ["Reports", () => navigate("/reports")],
          ["Settings", () => navigate("/settings")],
          ["Log out", logOut],
        ]}
      >
        <MenuIcon />
      </Menu>
    </nav>
  );
}

/** Opens a screen at its top, or after Back where it was left, with the keyboard's focus in it. */
function Screen(): ReactNode {
  const { pathname, key } = useLocation();
  const isTyping = useNavigationType() === "REPLACE"; // Search keeps its text in the address.
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!isTyping || !main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [key, isTyping]);
  return <><main key={pathname} ref={main} tabIndex={-1}><Outlet /></main><ScrollRestoration /></>;
}
