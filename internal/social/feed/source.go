package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
)

// source is one of the lists that a feed merges, with the newest entry first. The entries that it gives
// are candidates: they may include some that the reader will not get, but never lack one that they should.
type source interface {
	// window returns the newest entries, as far as they can be had without a pull. It may be empty.
	window(ctx context.Context) (domain.Window, error)
	// pull returns the first n entries of a span. It defines what the source holds.
	pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error)
	// reasons says why each blog or repost is among the source's entries, or is not. It leaves visibility to the scope.
	reasons(ctx context.Context, blogs []domain.BlogHead) ([]reason.Set, error)
	// scope is the rule that the source's entries must pass.
	scope() visibility.Scope
	// reportLeftOut is told of the candidates, of any source, that a read has judged and left out.
	reportLeftOut(ctx context.Context, entries []domain.Entry) error
}

// withoutInbox gives a source that is always pulled the methods that concern an inbox.
type withoutInbox struct{}

func (withoutInbox) window(context.Context) (domain.Window, error)       { return domain.Window{}, nil }
func (withoutInbox) reportLeftOut(context.Context, []domain.Entry) error { return nil }

// run is the first entries of a span, in reading order and without a gap.
type run struct {
	entries []domain.Entry
	// more says that further entries may follow. The run is then not empty.
	more bool
}

// candidates returns a run of at most limit candidates. It pulls only where a window has fewer than minimum.
func (r *reader) candidates(ctx context.Context, span domain.Span, minimum, limit int) (run, error) {
	return r.merge(span, limit, func(s source, span domain.Span) (run, error) {
		window, err := s.window(ctx)
		if err != nil {
			return run{}, err
		}
		return readSource(ctx, s, window, span, minimum, limit)
	})
}

// pull is candidates without the windows. It is for reads that must not make a reader active or build their inboxes.
func (r *reader) pull(ctx context.Context, span domain.Span, n int) (run, error) {
	return r.merge(span, n, func(s source, span domain.Span) (run, error) {
		return readSource(ctx, s, domain.Window{}, span, n, n)
	})
}

// merge joins a run from each source into one of at most limit entries.
// Each source is asked only for the part of the span that can still change the result.
func (r *reader) merge(span domain.Span, limit int, read func(source, domain.Span) (run, error)) (run, error) {
	var merged run
	for _, s := range r.sources {
		next, err := read(s, span)
		if err != nil {
			return run{}, err
		}
		merged = merged.with(next, span, limit)
		if merged.more {
			span = span.Until(last(merged.entries))
		}
	}
	return merged, nil
}

// with merges in a run that ends no later than this one. An entry that is in both comes once.
func (r run) with(next run, span domain.Span, limit int) run {
	if len(r.entries) == 0 {
		return next
	}
	if len(next.entries) == 0 {
		return r
	}
	entries := span.First(slices.Concat(r.entries, next.entries), limit+1)
	if next.more { // Past its end, entries of that run would be missing.
		entries = slices.DeleteFunc(entries, func(e domain.Entry) bool { return span.Order(e, last(next.entries)) > 0 })
	}
	return run{entries: lists.FirstN(entries, limit), more: r.more || next.more || len(entries) > limit}
}

// readSource returns a run of at most limit entries of one source. It pulls only if the window has fewer than minimum.
func readSource(
	ctx context.Context, s source, window domain.Window, span domain.Span, minimum, limit int,
) (run, error) {
	inWindow := firstInWindow(window, span)
	if window.Covers(span.Floor) { // The whole span is inside the window.
		return run{entries: lists.FirstN(inWindow, limit), more: len(inWindow) > limit}, nil
	}
	if len(inWindow) >= minimum {
		return run{entries: lists.FirstN(inWindow, limit), more: true}, nil
	}
	if len(inWindow) > 0 {
		span = span.Past(last(inWindow))
	}
	pulled, err := s.pull(ctx, span, limit-len(inWindow))
	if err != nil {
		return run{}, err
	}
	entries := append(slices.Clip(inWindow), pulled...) // Clip keeps append from overwriting the window.
	return run{entries: entries, more: len(entries) == limit}, nil
}

// firstInWindow returns the span's entries that are in the window, in reading order.
// It returns none for an upward read that starts below the window, since other entries come first.
func firstInWindow(window domain.Window, span domain.Span) []domain.Entry {
	if !span.Ascending {
		return span.Select(window.Entries)
	}
	if !window.Covers(span.Floor) {
		return nil
	}
	oldestFirst := slices.Clone(span.Select(window.Entries))
	slices.Reverse(oldestFirst)
	return oldestFirst
}

// brings reports for each blog or repost whether any source brings it.
func (r *reader) brings(ctx context.Context, blogs []domain.BlogHead) ([]bool, error) {
	brought := make([]bool, len(blogs))
	open := make([]int, 0, len(blogs)) // the indexes of those that no source has brought yet
	for i, b := range blogs {
		if r.excludedAsOwn(b) == 0 {
			open = append(open, i)
		}
	}
	for _, s := range r.sources {
		if len(open) == 0 {
			break
		}
		found, err := s.reasons(ctx, lists.Map(open, func(i int) domain.BlogHead { return blogs[i] }))
		if err != nil {
			return nil, err
		}
		for n, i := range open {
			brought[i] = found[n].Brings()
		}
		open = slices.DeleteFunc(open, func(i int) bool { return brought[i] })
	}
	return brought, nil
}

func (r *reader) excludedAsOwn(b domain.BlogHead) reason.Set {
	return reason.OwnExcluded.If(r.filter.ExcludeOwn && b.AuthorID == r.viewer.ID)
}

func last[T any](items []T) T { return items[len(items)-1] }
