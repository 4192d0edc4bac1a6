import type { RouteObject } from "react-router";
import { Follows } from "./screens/Follows";
import { ForYou } from "./screens/ForYou";
import { Group } from "./screens/groups/Group";
import { Groups } from "./screens/groups/Groups";
import { GroupSettings } from "./screens/groups/GroupSettings";
import { Members } from "./screens/groups/Members";
import { Home } from "./screens/Home";
import { List } from "./screens/lists/List";
import { Lists } from "./screens/lists/Lists";
import { Reports } from "./screens/moderation/Reports";
import { SuspendedUsers } from "./screens/moderation/SuspendedUsers";
import { Notifications } from "./screens/Notifications";
import { OwnComments } from "./screens/OwnComments";
import { Post } from "./screens/Post";
import { Profile } from "./screens/Profile";
import { Quote } from "./screens/Quote";
import { Requests } from "./screens/Requests";
import { Bookmarks, Hidden } from "./screens/SavedPosts";
import { Search } from "./screens/Search";
import { NotificationKinds } from "./screens/settings/NotificationKinds";
import { Blocked, Muted, MutedReposts } from "./screens/settings/People";
import { Settings } from "./screens/settings/Settings";
import { Words } from "./screens/settings/Words";
import { Tag } from "./screens/Tag";
import { Shell } from "./Shell";
import { Heading } from "./ui/Heading";

export const routes: RouteObject[] = [
  {
    element: <Shell />,
    children: [
      { path: "/", element: <Home /> },
      { path: "/for-you", element: <ForYou /> },
      { path: "/search", element: <Search /> },
      { path: "/tags/:tag", element: <Tag /> },
      { path: "/posts/:id", element: <Post /> },
      { path: "/posts/:id/quote", element: <Quote /> },
      { path: "/users/:handle", element: <Profile /> },
      { path: "/users/:handle/followers", element: <Follows list="followers" /> },
      { path: "/users/:handle/following", element: <Follows list="following" /> },
      { path: "/users/:handle/common", element: <Follows list="common" /> },
      { path: "/groups", element: <Groups /> },
      { path: "/groups/:id", element: <Group /> },
      { path: "/groups/:id/members", element: <Members /> },
      { path: "/groups/:id/settings", element: <GroupSettings /> },
      { path: "/lists", element: <Lists /> },
      { path: "/lists/:id", element: <List /> },
      { path: "/notifications", element: <Notifications /> },
      { path: "/bookmarks", element: <Bookmarks /> },
      { path: "/comments", element: <OwnComments /> },
      { path: "/requests", element: <Requests /> },
      { path: "/settings", element: <Settings /> },
      { path: "/settings/notifications", element: <NotificationKinds /> },
      { path: "/settings/words", element: <Words /> },
      { path: "/settings/hidden", element: <Hidden /> },
      { path: "/settings/muted", element: <Muted /> },
      { path: "/settings/muted-reposts", element: <MutedReposts /> },
      { path: "/settings/blocked", element: <Blocked /> },
      { path: "/reports", element: <Reports /> },
      { path: "/reports/suspended", element: <SuspendedUsers /> },
      { path: "*", element: <Heading title="There is no such page" /> },
    ],
  },
];
