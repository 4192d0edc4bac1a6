package harness

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Notification is a notification, with the content of its comment or else of its blog.
type Notification struct {
	Kind, About string
	Actors      []string
	Read        bool
}

// String describes the notification in one line, such as "read LIKE ada,bob hello".
func (n Notification) String() string {
	text := fmt.Sprint(n.Kind, " ", strings.Join(n.Actors, ","), " ", n.About)
	if n.Read {
		text = "read " + text
	}
	return strings.TrimSpace(text)
}

// NotificationFields selects what NotificationIn needs.
const NotificationFields = "kind isRead actors { handle } blog { content } comment { content }"

// NotificationIn describes the notification of an edge, as Notification.String does.
func NotificationIn(edge gjson.Result) string {
	n := edge.Get("node")
	return Notification{
		Kind:   n.Get("kind").Str,
		About:  cmp.Or(n.Get("comment.content").Str, n.Get("blog.content").Str),
		Actors: Texts(n.Get("actors.#.handle")),
		Read:   n.Get("isRead").Bool(),
	}.String()
}

// Notifications describes all of the client's notifications.
func (c *Client) Notifications() (all []string) {
	c.T.Helper()
	for _, edge := range c.WalkEdges("notifications", NotificationFields) {
		all = append(all, NotificationIn(edge))
	}
	return all
}

// Unread returns the number of unread notifications.
func (c *Client) Unread() int {
	c.T.Helper()
	return int(c.Must("{ viewer { unreadNotificationCount } }").Get("unreadNotificationCount").Int())
}

// NewestNotification returns the cursor of the newest notification.
func (c *Client) NewestNotification() (cursor string) {
	c.T.Helper()
	return c.Must("{ notifications(first: 1) { pageInfo { startCursor } } }").Get("pageInfo.startCursor").Str
}

// MarkRead marks notifications as read up to a cursor, and returns how many stay unread.
func (c *Client) MarkRead(upTo string) (unread int) {
	c.T.Helper()
	payload := c.MustMutate("markNotificationsRead", Vars{"upTo": upTo}, "user { unreadNotificationCount }")
	return int(payload.Get("user.unreadNotificationCount").Int())
}

// UnreadOf returns the number of unread notifications of some kinds, which are separated by spaces.
func (c *Client) UnreadOf(kinds string) int {
	c.T.Helper()
	return int(c.Mustf("{ viewer { n: unreadNotificationCount(kinds: [%s]) } }", kinds).Get("n").Int())
}

// MarkKindsRead marks the notifications of some kinds as read, up to a cursor.
func (c *Client) MarkKindsRead(upTo, kinds string) {
	c.T.Helper()
	c.MustMutate("markNotificationsRead", Vars{"upTo": upTo, "kinds": append([]string{}, Words(kinds)...)}, "")
}

// ToKinds runs muteNotificationKind or unmuteNotificationKind on each kind.
func (c *Client) ToKinds(name string, kinds ...string) {
	c.T.Helper()
	for _, kind := range kinds {
		c.MustMutate(name, Vars{"kind": kind}, "")
	}
}
