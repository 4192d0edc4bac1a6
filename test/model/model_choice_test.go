package model_test

import (
	"maps"
	"slices"
	"strings"
)

// This is the model's part about followed tags, lists, muted words and muted reposts.
// The simulation's texts are plain words between spaces, so splitting them is enough.

// choice is a tag that a user follows, or a phrase that they mute, in lower case.
type choice struct {
	user int
	text string
}

type modelList struct {
	id      string
	owner   int
	members map[int]bool
	deleted bool
}

// choices are all the users' private choices.
type choices struct {
	followedTags, mutedWords map[choice]bool
	repostMutes              pairs
	userLists                []*modelList
}

func (c *choices) forget(user int) {
	for _, chosen := range []map[choice]bool{c.followedTags, c.mutedWords} {
		maps.DeleteFunc(chosen, func(choice choice, _ bool) bool { return choice.user == user })
	}
	maps.DeleteFunc(c.repostMutes, func(pair [2]int, _ bool) bool { return pair[0] == user || pair[1] == user })
	for _, list := range c.userLists {
		list.deleted = list.deleted || list.owner == user
		delete(list.members, user)
	}
}

func (c *choices) isOnList(viewer int, id string, user int) bool {
	return slices.ContainsFunc(c.userLists, func(list *modelList) bool {
		return list.id == id && list.owner == viewer && !list.deleted && list.members[user]
	})
}

// listedTags returns the tags in whose lists a blog is: its hashtags, and then the one that it was given.
func (b *modelBlog) listedTags() (tags []string) {
	if b.audience == "NOBODY" || b.original != nil {
		return nil
	}
	for _, word := range strings.Fields(strings.ToLower(b.content)) {
		if tag, isHashtag := strings.CutPrefix(word, "#"); isHashtag {
			tags = append(tags, tag)
		}
	}
	if b.tag != "" && !slices.Contains(tags, b.tag) {
		tags = append(tags, b.tag)
	}
	return tags
}

func (b *modelBlog) hasTag(tag string) bool { return slices.Contains(b.listedTags(), tag) }

// followedTagsOf is FeedEdge.followedTags.
func (m *model) followedTagsOf(viewer int, b *modelBlog) []string {
	return slices.DeleteFunc(b.listedTags(), func(tag string) bool { return !m.followedTags[choice{viewer, tag}] })
}

// saysMutedWord reports whether someone else wrote one of the viewer's muted phrases in a blog.
func (m *model) saysMutedWord(viewer int, b *modelBlog) bool {
	for muted := range m.mutedWords {
		if muted.user == viewer && b.author != viewer && b.says(muted.text) {
			return true
		}
	}
	return false
}

func (m *model) isMutedByWord(viewer int, b *modelBlog) bool {
	quotesOne := b.quoted != nil && m.readable(viewer, b.quoted) && m.saysMutedWord(viewer, b.quoted)
	return b.author != viewer && (m.saysMutedWord(viewer, b) || quotesOne)
}
