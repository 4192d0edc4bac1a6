package domain

import (
	"crypto/rand"
	"encoding/base64"
	"path"
	"regexp"
	"strings"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Medium is a picture or a video of a blog. It is stored as JSON, so its keys never change.
type Medium struct {
	// Exactly one of Upload and URL is set. A URL is the app's own, and so is a ThumbnailURL.
	Upload       UploadName `json:"upload,omitempty"`
	URL          string     `json:"url,omitempty"`
	ThumbnailURL string     `json:"thumbnailUrl,omitempty"`
	IsVideo      bool       `json:"isVideo,omitempty"`
	Width        int        `json:"width,omitempty"`
	Height       int        `json:"height,omitempty"`
	Alt          string     `json:"alt,omitempty"`
	BlurHash     string     `json:"blurhash,omitempty"`
}

// Size is the number of bytes in the medium's text.
func (m Medium) Size() int {
	return len(m.Upload) + len(m.URL) + len(m.ThumbnailURL) + len(m.Alt) + len(m.BlurHash)
}

// ImagesAt returns a medium for each URL.
func ImagesAt(urls []string) []Medium {
	var media []Medium
	for _, url := range urls {
		media = append(media, Medium{URL: url})
	}
	return media
}

// UploadsIn returns the names of the uploads among some media.
func UploadsIn(media []Medium) []UploadName {
	var names []UploadName
	for _, m := range media {
		if m.Upload != "" {
			names = append(names, m.Upload)
		}
	}
	return names
}

// uploadScheme starts the stored avatar URL of a user or a group whose avatar is an upload. No input can have it.
const uploadScheme = "upload:"

// AvatarMedia returns the medium that a stored avatar URL stands for, or none for nil.
func AvatarMedia(stored *string) []Medium {
	if stored == nil {
		return nil
	}
	if name := UploadOfAvatar(stored); name != "" {
		return []Medium{{Upload: name}}
	}
	return []Medium{{URL: *stored}}
}

// UploadOfAvatar returns the upload that a stored avatar URL, which may be nil, names. Otherwise it returns "".
func UploadOfAvatar(stored *string) UploadName {
	if stored == nil || !strings.HasPrefix(*stored, uploadScheme) {
		return ""
	}
	return UploadName((*stored)[len(uploadScheme):])
}

// UploadName identifies an upload, and is the name of its file. It is random, and ends in the format's extension.
type UploadName string

// NewUploadName draws a name.
func NewUploadName(extension string) UploadName {
	return UploadName(strings.ToLower(rand.Text()) + "." + extension)
}

// AsAvatar returns the avatar URL that is stored for the upload.
func (n UploadName) AsAvatar() *string { return new(uploadScheme + string(n)) }

// Files returns the names of the upload's two files.
func (n UploadName) Files() []string { return []string{string(n), n.Thumbnail()} }

// Thumbnail returns the name of the thumbnail's file. That of a GIF is a PNG.
func (n UploadName) Thumbnail() string {
	return string(n) + ".thumbnail" + strings.Replace(path.Ext(string(n)), "gif", "png", 1)
}

var uploadPattern = regexp.MustCompile(`^[a-z2-7]{26}\.(jpg|png|gif)`)

// UploadOfFile returns the upload to which a file's name belongs, or "" if no upload could have such a file.
func UploadOfFile(file string) UploadName {
	name := UploadName(uploadPattern.FindString(file))
	if name == "" || (file != string(name) && file != name.Thumbnail()) {
		return ""
	}
	return name
}

// Global returns the upload's id as clients see it.
func (n UploadName) Global() string {
	return base64.RawURLEncoding.EncodeToString([]byte("Upload:" + n))
}

// ParseUpload returns the upload that a global id names, or "".
func ParseUpload(id string) UploadName {
	decoded, _ := base64.RawURLEncoding.DecodeString(id) // The comparison below refuses a malformed id.
	name := UploadOfFile(strings.TrimPrefix(string(decoded), "Upload:"))
	if name.Global() != id {
		return ""
	}
	return name
}

// MediaPath is the path under which the files of uploads are served.
const MediaPath = "/media/"

// Upload is a picture that a user has sent.
type Upload struct {
	// Medium has its name, its size and its BlurHash.
	Medium
	UploaderID ident.UserID
	State      UploadState
	// Blog or Group is what it was attached to. With neither, that was the uploader's own avatar.
	Blog      ident.BlogID
	Group     ident.GroupID
	CreatedAt clock.Millis
}

// UploadState says how far along its life an upload is. The values are stored, so they never change.
type UploadState string

// An upload only moves on to later states.
const (
	// UploadWriting means that its files are being stored.
	UploadWriting UploadState = "WRITING"
	// UploadReady means that its uploader can attach it.
	UploadReady    UploadState = "READY"
	UploadAttached UploadState = "ATTACHED"
	// UploadReleased means that its files are deleted once no report has it as evidence.
	UploadReleased UploadState = "RELEASED"
)

// UploadLifetime is how long an upload can wait to be attached.
const UploadLifetime = clock.Day

// CanBeAttached reports whether the upload is ready, and has not waited too long.
func (u *Upload) CanBeAttached(now clock.Millis) bool {
	return u.State == UploadReady && now.Sub(u.CreatedAt) < UploadLifetime
}

// Holder returns the target of the reports whose evidence can have the upload.
func (u *Upload) Holder() Target {
	if u.Group != 0 {
		return Target{Group: u.Group}
	}
	return Target{User: u.UploaderID, Blog: u.Blog}
}
