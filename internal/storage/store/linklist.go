package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// This file reads link tables as lists, such as a user's followers or the users who like a blog.

// List is one way to page through a link table. The most recent links come first, unless OldestFirst is used.
type List struct {
	table *Table
	// incoming is true for a list of the users who link to one target, and false for a list of one user's targets.
	incoming bool
	// index starts with the column that chooses the list, and continues with created_at and id.
	index       string
	oldestFirst bool
	// value, if set, is what the state of each link must be. In index it comes before created_at.
	value []any
}

// The lists that can be paged through.
var (
	FollowingList   = List{table: followsTable, index: "follows_following_list"}
	MutedList       = List{table: mutesTable, index: "mutes_list"}
	RepostMutedList = List{table: repostMutesTable, index: "repost_mutes_list"}
	BlockedList     = List{table: blocksTable, index: "blocks_list"}
	HiddenList      = List{table: hidesTable, index: "hides_list"}
	LikedList       = List{table: likesTable, index: "likes_list"}
	BookmarkedList  = List{table: bookmarksTable, index: "bookmarks_list"}

	FollowersList  = List{table: followsTable, incoming: true, index: "follows_followers_list"}
	RequestersList = List{table: requestsTable, incoming: true, index: "follow_requests_list"}
	LikersList     = List{table: likesTable, incoming: true, index: "likes_likers_list"}
	RepostersList  = List{table: repostsTable, incoming: true, index: "reposts_list"}
)

// LikersWith is LikersList for one reaction.
func LikersWith(reaction domain.Reaction) List {
	return List{table: likesTable, incoming: true, index: "likes_by_reaction", value: []any{string(reaction)}}
}

// OldestFirst returns the same list with the oldest links first.
func (l List) OldestFirst() List {
	l.oldestFirst = true
	return l
}

// ListCandidates returns up to n candidates for each query, in one statement.
func (q queries) ListCandidates(
	ctx context.Context, l List, pages []paging.Query, n int,
) ([][]paging.Candidate, error) {
	listColumn, itemColumn := l.table.Owner.Column, l.table.Target.Column
	if l.incoming {
		listColumn, itemColumn = l.table.Target.Column, l.table.Owner.Column
	}
	order, andValue := byCreation(l.oldestFirst), ""
	if l.value != nil {
		andValue = " AND " + l.table.state + " = ?"
	}
	sources := lists.Map(pages, func(page paging.Query) listSource {
		return listSource{
			itemColumn: itemColumn,
			from:       q.db.Index(l.table.Name, l.index),
			where:      fmt.Sprintf("%s = %d", listColumn, page.Owner) + andValue + q.andAfter(order, page.After),
		}
	})
	candidates, err := q.candidatesOfEach(ctx, sources, l.oldestFirst, n, l.value...)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", l.table.Name, err)
	}
	return candidates, nil
}

// ownLists has the lists that NewestLinks reads.
var ownLists = map[domain.Relations]List{
	domain.Follows: FollowingList,
	domain.Likes:   LikedList,
	domain.Hides:   HiddenList,
}

// NewestLinks implements CacheableReads.
func (q cacheableQueries) NewestLinks(
	ctx context.Context, relation domain.Relations, users []ident.UserID, n int,
) ([][]paging.Candidate, error) {
	firstPages := lists.Map(users, func(user ident.UserID) paging.Query { return paging.Query{Owner: int64(user)} })
	return q.ListCandidates(ctx, ownLists[relation], firstPages, n)
}

// CountRelated counts the users to whom a user has one relation. Deleted users are not counted.
func (q queries) CountRelated(ctx context.Context, user ident.UserID, relation domain.Relations) (int, error) {
	related, err := q.Related(ctx, user, relation)
	if err != nil {
		return 0, err
	}
	query := func(list string) string {
		return "SELECT 1 FROM " + q.db.ByID("users") + " WHERE deleted AND id IN " + list
	}
	deleted, err := selectInChunks(ctx, q, singleField[int], query, related)
	if err != nil {
		return 0, fmt.Errorf("counting deleted users: %w", err)
	}
	return len(related) - len(deleted), nil
}

// BlocksBy returns the blocks that the users have made, without their times.
func (q queries) BlocksBy(ctx context.Context, users []ident.UserID) ([]Link, error) {
	fields := func(l *Link) []any { return []any{&l.From, &l.To} }
	query := func(list string) string { return "SELECT user_id, target_id FROM blocks WHERE user_id IN " + list }
	blocks, err := selectInChunks(database.Streamed(ctx), q, fields, query, users)
	if err != nil {
		return nil, fmt.Errorf("reading blocks: %w", err)
	}
	return blocks, nil
}

// FollowersAfter returns up to n of an author's followers whose ids are above after, in ascending order.
func (q queries) FollowersAfter(ctx context.Context, author, after ident.UserID, n int) ([]ident.UserID, error) {
	query := "SELECT follower_id FROM " + q.db.Index("follows", "follows_fans") +
		" WHERE followee_id = ? AND follower_id > ?" +
		" ORDER BY follower_id LIMIT ?"
	followers, err := database.Column[ident.UserID](ctx, q.prepared, query, author, after, n)
	if err != nil {
		return nil, fmt.Errorf("reading followers: %w", err)
	}
	return followers, nil
}

// WithoutMuters returns those of the users who do not mute an author.
func (q queries) WithoutMuters(ctx context.Context, author ident.UserID, users []ident.UserID) ([]ident.UserID, error) {
	if len(users) == 0 {
		return nil, nil
	}
	query := "SELECT user_id FROM " + q.db.Index("mutes", "mutes_muters") +
		" WHERE target_id = ? AND user_id BETWEEN ? AND ?"
	muters, err := database.Column[ident.UserID](ctx, q.prepared, query, author, slices.Min(users), slices.Max(users))
	if err != nil {
		return nil, fmt.Errorf("reading who mutes an author: %w", err)
	}
	isMuter := setOf(muters)
	return slices.DeleteFunc(slices.Clone(users), func(user ident.UserID) bool { return isMuter[user] }), nil
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
