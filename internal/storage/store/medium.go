package store

import (
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
)

// Blogs and reports keep their media in one of two columns. image_urls has them if they are all bare URLs of images,
// which is all that earlier releases stored. Otherwise media has them.

// mediaColumns returns the values of image_urls and of media.
func mediaColumns(media []domain.Medium) (imageURLs []string, asJSON *string) {
	if !slices.ContainsFunc(media, func(m domain.Medium) bool { return m != domain.Medium{URL: m.URL} }) {
		return lists.Map(media, func(m domain.Medium) string { return m.URL }), nil
	}
	return []string{}, jsonIf(true, media)
}

// fromImageURLs scans the column image_urls. It must come before the column media.
type fromImageURLs struct{ media *[]domain.Medium }

func (f fromImageURLs) Scan(src any) error {
	if src == nil {
		return nil
	}
	var urls []string
	err := fromJSON{&urls}.Scan(src)
	*f.media = domain.ImagesAt(urls)
	return err
}
