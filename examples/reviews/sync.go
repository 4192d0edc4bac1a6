package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"
)

// kind says how to send one kind of row.
type kind struct {
	// mutation takes items in the input field list.
	mutation, list string
	// item selects the item for the change c, from the row as it is now.
	item string
	// deletion is the mutation to call instead if item finds no row.
	deletion string
	// essentials selects what to send if the item is refused, such as for a name that cannot be a handle.
	essentials string
}

// Each item has every field, with createdAt among them: an edit may be the first that Fanline hears of an old row.
var kinds = map[string]kind{
	"user": {mutation: "upsertUsers", list: "users", deletion: "deleteUsers", item: `
		SELECT JSON_OBJECT('externalId', CONCAT(u.id), 'handle', username, 'displayName', nick_name, 'bio', bio,
			'isPrivate', is_private IS TRUE, 'metadata', JSON_OBJECT('level', level))
		FROM changes c JOIN users u ON u.id = key1`, essentials: `
		SELECT JSON_OBJECT('externalId', CONCAT(u.id), 'isPrivate', is_private IS TRUE)
		FROM changes c JOIN users u ON u.id = key1`},
	"review": {mutation: "upsertBlogs", list: "blogs", deletion: "deleteBlogs", item: `
		SELECT JSON_OBJECT('externalId', CONCAT(r.id), 'authorExternalId', CONCAT(user_id), 'title', title,
			'content', body, 'imageUrls', JSON_EXTRACT(COALESCE(photos, '[]'), '$'),
			'metadata', JSON_OBJECT('stars', stars, 'shopId', shop_id), 'tags', JSON_ARRAY(CONCAT('shop:', shop_id)),
			'audience', audience, 'createdAt', DATE_FORMAT(written_at, '%Y-%m-%dT%T.%fZ'),
			'groupExternalIds', JSON_EXTRACT(COALESCE(CONCAT('["', club_id, '"]'), '[]'), '$'))
		FROM changes c JOIN reviews r ON r.id = key1`},
	"comment": {mutation: "upsertComments", list: "comments", deletion: "deleteComments", item: `
		SELECT JSON_OBJECT('externalId', CONCAT(m.id), 'blogExternalId', CONCAT(review_id),
			'authorExternalId', CONCAT(user_id), 'content', body,
			'createdAt', DATE_FORMAT(written_at, '%Y-%m-%dT%T.%fZ'),
			'replyToExternalId', (SELECT CONCAT(p.id) FROM comments p WHERE p.id = m.parent_id))
		FROM changes c JOIN comments m ON m.id = key1`},
	"follow": {mutation: "setFollows", list: "follows", item: `
		SELECT JSON_OBJECT('followerExternalId', CONCAT(key1), 'followeeExternalId', CONCAT(key2),
			'following', user_id IS NOT NULL)
		FROM changes c LEFT JOIN follows ON user_id = key1 AND follow_user_id = key2`},
	"like": {mutation: "setLikes", list: "likes", item: `
		SELECT JSON_OBJECT('userExternalId', CONCAT(key1), 'blogExternalId', CONCAT(key2), 'liked', user_id IS NOT NULL)
		FROM changes c LEFT JOIN likes ON user_id = key1 AND review_id = key2`},
	"club": {mutation: "upsertGroups", list: "groups", item: `
		SELECT JSON_OBJECT('externalId', CONCAT(key1), 'name', name, 'isPrivate', TRUE)
		FROM changes c LEFT JOIN clubs ON clubs.id = key1`},
	"member": {mutation: "setMemberships", list: "memberships", item: `
		SELECT JSON_OBJECT('groupExternalId', CONCAT(key1), 'userExternalId', CONCAT(key2),
			'role', COALESCE(role, 'NONE'))
		FROM changes c LEFT JOIN members ON club_id = key1 AND user_id = key2`},
}

// syncForever sends the changes one at a time and in order. Run only one, or an older state could overtake a newer.
func syncForever(ctx context.Context, db *sql.DB) {
	for ctx.Err() == nil {
		if err := sendNext(ctx, db); errors.Is(err, sql.ErrNoRows) {
			time.Sleep(100 * time.Millisecond)
		} else if err != nil {
			log.Printf("will try again: %v", err)
			time.Sleep(time.Second)
		}
	}
}

func sendNext(ctx context.Context, db *sql.DB) error {
	var id int64
	var name, externalID string
	const next = "SELECT id, kind, key1 FROM changes WHERE is_sent = FALSE ORDER BY id LIMIT 1"
	if err := db.QueryRowContext(ctx, next).Scan(&id, &name, &externalID); err != nil {
		return err
	}
	k := kinds[name]
	send := func(selectItem string) error {
		var item []byte
		err := db.QueryRowContext(ctx, selectItem+" WHERE c.id = ?", id).Scan(&item)
		if errors.Is(err, sql.ErrNoRows) {
			return mutate(ctx, k.deletion, "DeleteByExternalId", "", object{"externalIds": []string{externalID}})
		} else if err != nil {
			return err
		}
		inputType := strings.ToUpper(k.mutation[:1]) + k.mutation[1:]
		input := object{k.list: []json.RawMessage{item}}
		return mutate(ctx, k.mutation, inputType, "results { userErrors { message } }", input)
	}
	err := send(k.item)
	if errors.Is(err, errRefused) && k.essentials != "" {
		err = send(k.essentials)
	}
	if err != nil && !errors.Is(err, errRefused) { // Sending a refused item again at once would not help.
		return err
	}
	_, err = db.ExecContext(ctx, "UPDATE changes SET is_sent = TRUE WHERE id = ?", id)
	return err
}

var errRefused = errors.New("refused")

// mutate calls a mutation for one item. It logs a refusal, and returns errRefused for it.
func mutate(ctx context.Context, mutation, inputType, selection string, input object) error {
	type result struct{ UserErrors []struct{ Message string } }
	var data map[string]struct {
		result
		Results []result
	}
	query := fmt.Sprintf("mutation($input: %sInput!) { %s(input: $input) { userErrors { message } %s } }",
		inputType, mutation, selection)
	if err := callFanline(ctx, query, object{"input": input}, &data); err != nil {
		return err
	}
	for _, r := range append(data[mutation].Results, data[mutation].result) {
		if len(r.UserErrors) > 0 {
			log.Printf("refused: %s", r.UserErrors[0].Message)
			return errRefused
		}
	}
	return nil
}
