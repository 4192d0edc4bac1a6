package main

import (
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
)

// This file writes groups and audiences straight to SQL, which is far faster than the API.

// forNobody is the stored value of the audience NOBODY.
const forNobody = int(domain.Nobody)

func (d *dataset) addGroup(id int, isPrivate bool) {
	d.exec("INSERT INTO user_groups (id, creator_id, name, is_private, created_at) VALUES (?, 1, ?, ?, 0)",
		id, fmt.Sprint("Generated group ", id), isPrivate)
}

// addMembers makes user 1 a group's admin, and the next users its members.
func (d *dataset) addMembers(group, count int) {
	d.exec(`INSERT INTO memberships (user_id, group_id, role, created_at)
		SELECT id, ?, IF(id = 1, 'ADMIN', 'MEMBER'), id FROM users WHERE id <= ?`, group, count)
}

// blogSeries is blogs by one author, a millisecond apart.
type blogSeries struct {
	author, count int
	start         clock.Millis
	audience      domain.Audience
	group         int // a private group, or zero
}

// addSeries needs at least as many users as the series has blogs, since it counts along their rows.
func (d *dataset) addSeries(s blogSeries) {
	var groups *string
	if s.group != 0 {
		groups = new(fmt.Sprintf("[%d]", s.group))
	}
	d.exec(`INSERT INTO blogs (author_id, content, created_at, day, audience, unlisted, group_ids, confined)
		SELECT ?, ?, ? + id, ?, ?, ?, ?, ? FROM users WHERE id <= ? ORDER BY id`,
		s.author, blogText(seededRandom()), s.start, s.start.Day(),
		int(s.audience), s.audience == domain.Nobody, groups, s.group != 0, s.count)
}

// addGroupEntries lists each blog in its one group.
func (d *dataset) addGroupEntries() {
	d.exec(`INSERT INTO group_entries (group_id, blog_id, created_at)
		SELECT JSON_VALUE(group_ids, '$[0]'), id, created_at FROM blogs WHERE group_ids IS NOT NULL ORDER BY id`)
}

// recountGroups sets the counters for the memberships and the blogs that were inserted with SQL.
func (d *dataset) recountGroups() {
	d.exec(`UPDATE user_groups g
		JOIN (SELECT group_id, COUNT(*) n FROM memberships GROUP BY group_id) m ON m.group_id = g.id
		SET g.member_count = m.n`)
	d.exec(`UPDATE users u
		JOIN (SELECT user_id, COUNT(*) n FROM memberships GROUP BY user_id) m ON m.user_id = u.id
		SET u.membership_count = m.n`)
	d.exec(`UPDATE users u
		JOIN (SELECT author_id, COUNT(*) n, SUM(unlisted) unlisted, MAX(created_at) newest
			FROM blogs GROUP BY author_id) b ON b.author_id = u.id
		SET u.blog_count = b.n - b.unlisted, u.unlisted_count = b.unlisted, u.newest_blog_at = b.newest`)
	d.exec("ANALYZE TABLE user_groups, memberships, group_entries")
	d.analyze()
}
