// Package attach turns what a client says about a blog's media, or about an avatar, into what is stored.
//
// It reads nothing. An upload that is new to the object comes back with only its name,
// and the write must then claim it.
package attach

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
)

// MaxSide is the largest width or height that a client may state.
const MaxSide = 100_000

// Input is one medium as a client gives it. A nil field was left out.
type Input struct {
	UploadID, URL, ThumbnailURL, Alt *string
	IsVideo                          *bool
	Width, Height                    *int
}

// Change gives a blog its media in one of two ways. If both are nil, the blog keeps what it has.
type Change struct {
	Media []Input
	// ImageURLs replaces only the images.
	ImageURLs []string
}

const mediaField = "media"

// Apply returns a blog's media after the change.
func (c Change) Apply(current []domain.Medium) ([]domain.Medium, error) {
	var (
		media []domain.Medium
		err   error
	)
	field := mediaField
	switch {
	case c.Media != nil && c.ImageURLs != nil:
		return nil, fault.On(mediaField, fault.Invalid, "give media or imageUrls, not both")
	case c.Media != nil:
		media, err = fromInputs(c.Media, current)
	case c.ImageURLs != nil:
		field = "imageUrls"
		media, err = withImages(c.ImageURLs, current)
	default:
		return current, nil
	}
	if err != nil {
		return nil, err
	}
	if uploads := domain.UploadsIn(media); len(lists.Distinct(uploads)) < len(uploads) {
		return nil, fault.On(field, fault.Invalid, "an upload can be in a blog only once")
	}
	return media, nil
}

func fromInputs(inputs []Input, current []domain.Medium) ([]domain.Medium, error) {
	if len(inputs) > valid.MaxImages {
		return nil, fault.On(mediaField, fault.Invalid, "the blog has %d media; the limit is %d", len(inputs),
			valid.MaxImages)
	}
	media := make([]domain.Medium, len(inputs))
	for i, input := range inputs {
		var err error
		switch {
		case (input.UploadID == nil) == (input.URL == nil):
			err = fault.On(mediaField, fault.Invalid, "a medium needs exactly one of uploadId and url")
		case input.UploadID != nil:
			media[i], err = input.upload(current)
		default:
			media[i], err = input.ownURL()
		}
		if err := cmp.Or(err, onMedia(valid.Optional("alt", input.Alt, valid.MaxAlt))); err != nil {
			return nil, err
		}
		media[i].Alt = valueOf(input.Alt)
	}
	return media, nil
}

func (in Input) upload(current []domain.Medium) (domain.Medium, error) {
	if in != (Input{UploadID: in.UploadID, Alt: in.Alt}) {
		return domain.Medium{}, fault.On(mediaField, fault.Invalid, "only alt may be given beside uploadId")
	}
	name := domain.ParseUpload(*in.UploadID)
	if name == "" {
		return domain.Medium{}, NoSuchUpload(mediaField)
	}
	if i := slices.IndexFunc(current, func(m domain.Medium) bool { return m.Upload == name }); i >= 0 {
		return current[i], nil
	}
	return domain.Medium{Upload: name}, nil
}

func (in Input) ownURL() (domain.Medium, error) {
	for _, side := range []*int{in.Width, in.Height} {
		if side != nil && (*side < 1 || *side > MaxSide) {
			return domain.Medium{}, fault.On(mediaField, fault.Invalid, "width and height must be from 1 to %d",
				MaxSide)
		}
	}
	err := checkOwnURL("url", *in.URL)
	if err == nil && in.ThumbnailURL != nil {
		err = checkOwnURL("thumbnailUrl", *in.ThumbnailURL)
	}
	return domain.Medium{
		URL: *in.URL, ThumbnailURL: valueOf(in.ThumbnailURL), IsVideo: valueOf(in.IsVideo),
		Width: valueOf(in.Width), Height: valueOf(in.Height),
	}, onMedia(err)
}

// onMedia moves an error about a medium's field, which may be nil, to the list that holds the medium.
func onMedia(err error) error {
	if err == nil {
		return nil
	}
	return fault.On(mediaField, fault.Invalid, "%s", err)
}

// withImages puts the images at some URLs into the places of the current ones, and leaves the videos where they are.
// Clients that know only imageUrls send back what they have read, so a URL that names a current image keeps it.
func withImages(urls []string, current []domain.Medium) ([]domain.Medium, error) {
	images := make([]domain.Medium, len(urls))
	for i, address := range urls {
		upload := uploadAt(address)
		kept := slices.IndexFunc(current, func(m domain.Medium) bool {
			return !m.IsVideo && (m.Upload == "" && m.URL == address || m.Upload != "" && m.Upload == upload)
		})
		switch {
		case kept >= 0:
			images[i] = current[kept]
		case upload != "":
			return nil, urlOfUpload("imageUrls")
		default:
			images[i].URL = address
		}
	}
	media := []domain.Medium{}
	for _, m := range current {
		switch {
		case m.IsVideo:
			media = append(media, m)
		case len(images) > 0:
			media, images = append(media, images[0]), images[1:]
		}
	}
	return append(media, images...), nil
}

// AvatarChange gives a user or a group an avatar in one of two ways. If both are nil, it keeps what it has.
type AvatarChange struct {
	// AvatarURL removes the avatar if it is empty.
	AvatarURL      *string
	AvatarUploadID *string
}

// UploadField is the input field that names an avatar's upload.
const UploadField = "avatarUploadId"

// Apply returns the stored avatar URL after the change.
func (c AvatarChange) Apply(current *string) (*string, error) {
	switch {
	case c.AvatarUploadID != nil && valueOf(c.AvatarURL) != "":
		return nil, fault.On(UploadField, fault.Invalid, "give avatarUploadId or avatarUrl, not both")
	case c.AvatarUploadID != nil:
		if name := domain.ParseUpload(*c.AvatarUploadID); name != "" {
			return name.AsAvatar(), nil
		}
		return nil, NoSuchUpload(UploadField)
	case c.AvatarURL == nil:
		return current, nil
	case *c.AvatarURL == "":
		return nil, nil
	}
	if upload := domain.UploadOfAvatar(current); upload != "" && upload == uploadAt(*c.AvatarURL) {
		return current, nil
	}
	return c.AvatarURL, checkOwnURL("avatarUrl", *c.AvatarURL)
}

// NoSuchUpload is the error for an upload that does not exist, has expired or is another user's.
func NoSuchUpload(field string) error {
	return fault.On(field, fault.NotFound, "you have no such upload; one that is not used within 24 hours is deleted")
}

func urlOfUpload(field string) error {
	return fault.On(field, fault.Invalid, "%s cannot be the address of an upload; attach an upload by its id", field)
}

func checkOwnURL(field, address string) error {
	if uploadAt(address) != "" {
		return urlOfUpload(field)
	}
	return valid.ImageURL(field, address)
}

// uploadAt returns the upload whose picture or thumbnail a URL names, or "".
// It ignores the host and the signature, since both change over time.
func uploadAt(address string) domain.UploadName {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	folder, file := path.Split(parsed.Path)
	if !strings.HasSuffix(folder, domain.MediaPath) {
		return ""
	}
	return domain.UploadOfFile(file)
}

func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}
