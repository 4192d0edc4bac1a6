package graph

import (
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/backend/events"
	"fanline/internal/domain/lists"
)

// eventPage converts a page of events. The ids that they name form one batch, so that EventSubject.node is loaded for
// the whole page at once.
func eventPage(page events.Page) *model.EventPage {
	together := batch.New(nodeIDsOf(page.Events), func(id string) string { return id })
	return &model.EventPage{
		Events:  lists.Map(page.Events, func(e events.Event) *model.Event { return convertEvent(e, together) }),
		Cursor:  page.Next.String(),
		HasMore: page.HasMore,
	}
}

// nodeIDsOf returns the global id of everything that the events name.
func nodeIDsOf(all []events.Event) []string {
	var ids []string
	for _, e := range all {
		refs := e.Refs()
		candidates := []*events.Ref{
			refs.Actor, refs.User, refs.Blog, refs.Comment, refs.Report, refs.Notification, refs.Group,
		}
		for _, ref := range lists.NonNil(candidates) {
			ids = append(ids, ref.NodeID)
		}
	}
	return ids
}

func convertEvent(e events.Event, together *model.NodeBatch) *model.Event {
	convertRef := func(ref *events.Ref) *model.EventSubject {
		if ref == nil {
			return nil
		}
		return &model.EventSubject{NodeID: ref.NodeID, ExternalID: ref.ExternalID, Batch: together}
	}
	refs := e.Refs()
	return &model.Event{
		ID:           e.ID,
		Type:         model.EventType(e.Type),
		CreatedAt:    e.CreatedAt,
		Actor:        convertRef(refs.Actor),
		User:         convertRef(refs.User),
		Blog:         convertRef(refs.Blog),
		Comment:      convertRef(refs.Comment),
		Report:       convertRef(refs.Report),
		Notification: convertRef(refs.Notification),
		Group:        convertRef(refs.Group),

		NotificationKind: (*model.NotificationKind)(e.KindOfNotification()),
	}
}
