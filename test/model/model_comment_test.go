package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain/clock"
)

// This is the model's part about comments and notifications.

const nobody = -1

type modelComment struct {
	id, content     string
	blog            *modelBlog
	author          int
	parent, answers *modelComment
	at              clock.Millis
	likes           map[int]bool
	// handle is whose handle the text has, and names who is meant by it. Either may be nobody.
	handle, names      int
	told               map[int]bool
	deleted, takenDown bool
}

// modelEntry is a notification.
type modelEntry struct {
	kind, group string
	blog        *modelBlog
	comment     *modelComment
	actors      []int // latest first
	at          clock.Millis
	read        bool
}

// shows reports whether a comment is not removed for a viewer.
func (m *model) shows(viewer int, c *modelComment) bool {
	return m.readable(viewer, c.blog) && !c.deleted && !c.takenDown && !m.suspended(c.author) &&
		(!m.blocked(viewer, c.author) || viewer == c.blog.author)
}

// isOpen reports whether a viewer may like or answer a comment.
func (m *model) isOpen(viewer int, c *modelComment) bool {
	return m.shows(viewer, c) && !m.blocked(viewer, c.author)
}

// isBlockedFrom reports whether a block stands between a user and the author of a comment, which may be nil.
func (m *model) isBlockedFrom(user int, c *modelComment) bool {
	return c != nil && !c.deleted && m.blocked(user, c.author)
}

func (m *model) countComments(belongs func(*modelComment) bool) (n int) {
	for _, c := range m.comments {
		if belongs(c) && !c.deleted && !c.takenDown {
			n++
		}
	}
	return n
}

func (m *model) replyCount(parent *modelComment) int {
	return m.countComments(func(c *modelComment) bool { return c.parent == parent })
}

// thread returns what a viewer gets of a blog's top-level comments, or of the replies under one, oldest first.
func (m *model) thread(viewer int, b *modelBlog, parent *modelComment) (list []*modelComment) {
	for _, c := range m.comments {
		if c.blog == b && c.parent == parent && (m.shows(viewer, c) || m.replyCount(c) > 0) {
			list = append(list, c)
		}
	}
	slices.SortStableFunc(list, func(a, b *modelComment) int { return cmp.Compare(a.at, b.at) })
	return list
}

func (m *model) wantsToHear(user, actor int) bool {
	return user != actor && !m.mutes[[2]int{user, actor}] && !m.blocked(user, actor) && !m.suspended(actor)
}

// notify records an act. The blog and the comment may be nil.
func (m *model) notify(user, actor int, kind string, b *modelBlog, c *modelComment) {
	if user == nobody || !m.wantsToHear(user, actor) || b != nil && (m.suspended(user) || !m.readable(user, b)) {
		return
	}
	isSilenced := b != nil && (b.silenced[user] || kind == "QUOTE" && b.quoted.silenced[user])
	if isSilenced || m.mutedKinds[choice{user, kind}] {
		return
	}
	e := &modelEntry{kind: kind, group: kind, blog: b, comment: c}
	switch kind {
	case "FOLLOW":
		e.group = fmt.Sprint(kind, m.time().Time().UTC().Format("2006-01-02"))
	case "FOLLOW_REQUEST", "FOLLOW_APPROVED":
		e.group = fmt.Sprint(kind, actor)
	case "REPLY", "COMMENT", "QUOTE", "MENTION":
		e.group = "text"
	}
	entries := m.entries[user]
	sameGroup := func(o *modelEntry) bool { return o.group == e.group && o.blog == b && o.comment == c }
	if i := slices.IndexFunc(entries, sameGroup); i >= 0 {
		e = entries[i]
		if strings.HasPrefix(kind, "FOLLOW_") && m.time().Sub(e.at) > clock.Day {
			e.actors = nil
		}
		if slices.Contains(e.actors, actor) {
			return
		}
		entries = slices.Delete(entries, i, i+1)
	}
	e.actors, e.at, e.read = slices.Insert(e.actors, 0, actor), m.time(), false
	m.entries[user] = slices.Insert(entries, 0, e)
}

// stands reports whether an actor's part in one of a user's entries has not been undone.
func (m *model) stands(user, actor int, e *modelEntry) bool {
	switch e.kind {
	case "FOLLOW":
		return m.follows[[2]int{actor, user}]
	case "FOLLOW_REQUEST":
		return m.requests[[2]int{actor, user}]
	case "FOLLOW_APPROVED":
		return m.follows[[2]int{user, actor}]
	case "LIKE":
		return e.blog.likes[actor]
	case "REPOST":
		return m.repostBy(actor, e.blog) != nil && m.mayRead(user, actor)
	case "COMMENT_LIKE":
		return e.comment.likes[actor]
	case "MENTION":
		return e.comment == nil || e.comment.names == user
	}
	return true
}

// shownActors returns none for an entry that is left out of the user's list.
func (m *model) shownActors(user int, e *modelEntry) []int {
	hidden := e.blog != nil && !m.readable(user, e.blog) || e.comment != nil && !m.shows(user, e.comment)
	if hidden || e.at < m.time().Add(-90*clock.Day) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.actors), func(actor int) bool {
		return !m.wantsToHear(user, actor) || !m.stands(user, actor, e)
	})
}

func (m *model) notifications(user int) []*modelEntry {
	return slices.DeleteFunc(slices.Clone(m.entries[user]), func(e *modelEntry) bool {
		return len(m.shownActors(user, e)) == 0
	})
}

// deleteTalkOf is the part of deleting an account that concerns comments and notifications.
func (m *model) deleteTalkOf(user int) {
	for _, c := range m.comments {
		c.deleted = c.deleted || c.author == user
		delete(c.likes, user)
		delete(c.told, user)
		if c.names == user {
			c.names = nobody
		}
	}
	delete(m.entries, user)
	for _, entries := range m.entries {
		for _, e := range entries {
			e.actors = slices.DeleteFunc(e.actors, func(actor int) bool { return actor == user })
		}
	}
}
