// Package events tells the app's backend what has happened, such as a new blog or a follow.
//
// Each transaction writes its events into its record in the change log. This package reads them back in pages,
// both for the API's events query and for package webhook, and deletes the records that are past their retention.
package events

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/changelog"
)

// Service reads events. It sees the change log up to the end of the node's last catch-up.
type Service struct {
	ChangeLog *changelog.Reader
	Tail      *changelog.Tail
	Retention time.Duration
	Now       clock.Clock
}

// Event is an event that has been read from the change log, which gives it an id and a time.
type Event struct {
	domain.Event
	ID        string
	CreatedAt clock.Millis
}

// eventOf returns one of a record's events. The id includes the record's token,
// because a database that is restored from a backup gives the same numbers to new records.
func eventOf(record changelog.Record, index int) Event {
	id := fmt.Appendf(nil, "Event:%d:%d:%d:%d", record.Lane, record.Mark.Number, record.Mark.Token, index)
	return Event{Event: record.Events[index], ID: base64.RawURLEncoding.EncodeToString(id), CreatedAt: record.At}
}

// Ref identifies an object that an event refers to.
type Ref struct {
	NodeID     string  `json:"nodeId"`
	ExternalID *string `json:"externalId"`
}

// Refs are all the objects that an event can refer to. Those that do not apply are nil.
type Refs struct {
	Actor        *Ref `json:"actor"`
	User         *Ref `json:"user"`
	Blog         *Ref `json:"blog"`
	Comment      *Ref `json:"comment"`
	Report       *Ref `json:"report"`
	Notification *Ref `json:"notification"`
	Group        *Ref `json:"group"`
}

// Refs returns the objects that the event refers to, by the ids that clients know.
func (e Event) Refs() Refs {
	return Refs{
		Actor:        refTo(e.Actor, e.ActorExternalID),
		User:         refTo(e.User, e.UserExternalID),
		Blog:         refTo(e.Blog, e.BlogExternalID),
		Comment:      refTo(e.Comment, e.CommentExternalID),
		Report:       refTo(e.Report, ""),
		Notification: refTo(e.Notification, ""),
		Group:        refTo(e.Group, e.GroupExternalID),
	}
}

// KindOfNotification returns the kind of the event's notification, or nil.
func (e Event) KindOfNotification() *string { return domain.NilIfEmpty(string(e.NotificationKind)) }

// objectID is any of the id types in package ident.
type objectID interface {
	~int64
	Global() string
}

func refTo[ID objectID](id ID, externalID string) *Ref {
	if id == 0 {
		return nil
	}
	return &Ref{NodeID: id.Global(), ExternalID: domain.NilIfEmpty(externalID)}
}

// Page is a page of events, with the cursor that continues after it.
type Page struct {
	Events  []Event
	Next    Cursor
	HasMore bool
}

var errExpired = fault.New(fault.CursorExpired,
	"events after this cursor are no longer kept, or the database has been restored since; "+
		"start again without a cursor")

// Page returns the events of some types after a cursor, or from the oldest one kept. Nil means all types.
func (s *Service) Page(ctx context.Context, req paging.Request, types []domain.EventType) (Page, error) {
	size, err := paging.Size("first", req.First)
	if err != nil {
		return Page{}, err
	}
	from, err := s.startOffset(ctx, req.After)
	if err != nil {
		return Page{}, err
	}
	page, err := s.Read(ctx, from, size, types)
	if errors.Is(err, changelog.ErrBroken) {
		return Page{}, errExpired
	}
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

// startOffset returns the offset in a client's cursor, or the oldest offset for the empty cursor.
func (s *Service) startOffset(ctx context.Context, after string) (Offset, error) {
	if after == "" {
		return s.Oldest(ctx)
	}
	cursor, err := ParseCursor(after)
	if err != nil {
		return Offset{}, err
	}
	if cursor.IssuedAt < s.KeptSince() {
		return Offset{}, errExpired
	}
	return cursor.Offset, nil
}

// KeptSince returns the time of the oldest events that are kept.
func (s *Service) KeptSince() clock.Millis { return s.Now().Add(-s.Retention) }

// Oldest returns the offset before the oldest event that is kept.
func (s *Service) Oldest(ctx context.Context) (Offset, error) {
	position, err := s.ChangeLog.PositionAt(ctx, s.KeptSince(), s.Tail.Position())
	if err != nil {
		return Offset{}, err
	}
	return OffsetAt(&position), nil
}

// sweepDelay is how long records stay after their retention has ended. A client that starts from the oldest event has
// that long to read it, and even a very short retention does not delete records that a slow node has yet to read.
const sweepDelay = time.Hour

// Sweep deletes a batch of the change log's records that are no longer needed. It returns true if it found any.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	return s.ChangeLog.Sweep(ctx, s.KeptSince().Add(-sweepDelay))
}
