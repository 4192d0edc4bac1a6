package graph

import (
	"context"

	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/lists"
	"fanline/internal/social/blog"
	"fanline/internal/social/media"
)

func urlsOf(ctx context.Context, name domain.UploadName, isPublic bool) media.URLs {
	return engine.Resolvers(ctx).(*Resolver).Media.Links.For(name, isPublic, readerOf(ctx), engine.Now(ctx))
}

// avatarURL returns the address of a stored avatar, which may be nil.
func avatarURL(ctx context.Context, stored *string, isPublic bool) *string {
	if name := domain.UploadOfAvatar(stored); name != "" {
		return new(urlsOf(ctx, name, isPublic).Full)
	}
	return stored
}

// convertMedia takes isPublic, which says whether visitors may see the uploads.
func convertMedia(ctx context.Context, all []domain.Medium, isPublic, isUploader bool) []*model.Media {
	return lists.Pointers(lists.Map(all, func(m domain.Medium) model.Media {
		converted := model.Media{
			Kind: model.MediaKindImage, Width: nilIfZero(m.Width), Height: nilIfZero(m.Height),
			Alt: nilIfEmpty(&m.Alt), Blurhash: nilIfEmpty(&m.BlurHash),
		}
		urls := media.URLs{Full: m.URL, Thumbnail: m.ThumbnailURL}
		if m.Upload != "" {
			urls = urlsOf(ctx, m.Upload, isPublic)
			if isUploader {
				converted.UploadID = new(m.Upload.Global())
			}
		}
		if m.IsVideo {
			converted.Kind = model.MediaKindVideo
		}
		converted.URL, converted.ThumbnailURL = urls.Full, nilIfEmpty(&urls.Thumbnail)
		return converted
	}))
}

func blogMedia(ctx context.Context, v *blog.View) []*model.Media {
	if len(v.Media) == 0 {
		return nil
	}
	return convertMedia(ctx, v.Media, v.IsPublic(engine.Now(ctx)), viewerOf(ctx).IDOrZero() == v.AuthorID)
}

func imageURLs(all []*model.Media) []string {
	var urls []string
	for _, m := range all {
		if m.Kind == model.MediaKindImage {
			urls = append(urls, m.URL)
		}
	}
	return urls
}

func nilIfZero(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

// attachments converts the two input fields that give a blog its media.
func attachments(inputs []*model.MediaInput, urls []string) attach.Change {
	change := attach.Change{ImageURLs: urls}
	if inputs == nil {
		return change
	}
	change.Media = lists.Map(inputs, func(in *model.MediaInput) attach.Input {
		input := attach.Input{
			UploadID: in.UploadID, URL: in.URL, ThumbnailURL: in.ThumbnailURL, Alt: in.Alt,
			Width: in.Width, Height: in.Height,
		}
		if in.Kind != nil {
			input.IsVideo = new(*in.Kind == model.MediaKindVideo)
		}
		return input
	})
	return change
}
