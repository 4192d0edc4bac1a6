package config

import (
	"errors"
	"net/url"
	"strings"
)

// Media says where the files of uploads are kept.
//
//nolint:lll // A struct tag cannot be split across lines.
type Media struct {
	MediaStore string `env:"FANLINE_MEDIA_STORE" help:"file:PATH or s3://BUCKET?endpoint=URL&region=NAME. On SQLite, by default a folder beside the file."`
}

// MediaStoreAddress returns the address of the media store that goes with a database, or "" if there is none.
func (m Media) MediaStoreAddress(storage Storage) string {
	if file, isSQLite := strings.CutPrefix(storage.DatabaseURL, "sqlite:"); isSQLite && m.MediaStore == "" {
		return "file:" + file + "-media"
	}
	return m.MediaStore
}

func (s Settings) checkMedia() error {
	if s.HasFeature(UploadsFeature) && s.MediaStoreAddress(s.Storage) == "" {
		return errors.New("the feature uploads needs FANLINE_MEDIA_STORE, such as file:PATH or s3://BUCKET")
	}
	u, err := url.Parse(s.PublicURL)
	if s.PublicURL != "" && (err != nil || !isWebURL(s.PublicURL) || u.RawQuery != "" || u.Fragment != "") {
		return errors.New("FANLINE_PUBLIC_URL must be an http(s) URL without a query, such as https://feed.example.com")
	}
	return nil
}
