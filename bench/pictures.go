package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"fanline/test/harness/pictures"
)

// picturesSuite times the upload of a photo, and measures what a flood of the largest pictures does to other users.
func (b *bench) picturesSuite() {
	data := b.newMySQL().fill(b.writeFloodFiles()...)
	s := data.startFanline("pictures", "--rate-limits=false", "--features=uploads",
		"--media-store=file:"+b.tempDir+"/media")
	uploaders := data.clientsWhere("handle LIKE 'poster%'")[:floodConnections]
	s.timePhoto(uploaders[0], min(12, b.Megapixels))

	f := s.newFlood(1500)
	width, height := sidesFor(b.Megapixels)
	turned := pictures.Metadata{Orientation: 6, Profile: pictures.DisplayP3()}
	for _, input := range []struct {
		name string
		file []byte
	}{
		{"JPEG", pictures.JPEG(pictures.Photo(width, height), turned)},
		{"PNG of 16 bits", pictures.PNG(image.NewNRGBA64(image.Rect(0, 0, width, height)), turned)},
		{"WebP", pictures.WebP(width, height, turned, pictures.Red)},
		{"GIF", pictures.GIF(1000, 1000, slices.Repeat([]color.Color{pictures.Red}, b.Megapixels)...)},
	} {
		const maxBytes = 20 << 20
		file := make([]byte, maxBytes) // Decoders ignore what follows a picture.
		copy(file, input.file)
		start := time.Now()
		check(s.upload(b.ctx, uploaders[0], file))
		var senders []sendFunc
		for _, c := range uploaders {
			senders = append(senders, func(ctx context.Context) error { return s.upload(ctx, c, file) })
		}
		f.measure(input.name, fmt.Sprintf("%-26s %8.1f", "an upload", millisecondsSince(start)), senders)
	}
}

// sidesFor returns a size in the shape of a phone's photo.
func sidesFor(megapixels int) (width, height int) {
	unit := int(math.Sqrt(float64(megapixels) * 1e6 / 12))
	return 4 * unit, 3 * unit
}

// timePhoto compares a whole upload, from its first byte to its answer, with decoding the same file in this process.
func (s *server) timePhoto(uploader client, megapixels int) {
	photo := pictures.JPEG(pictures.Photo(sidesFor(megapixels)), pictures.Metadata{
		Orientation: 6, Profile: pictures.DisplayP3(),
	})
	var decoding, uploading []float64
	for range 3 * s.bench.Rounds {
		start := time.Now()
		must(jpeg.Decode(bytes.NewReader(photo)))
		decoding, start = append(decoding, millisecondsSince(start)), time.Now()
		check(s.upload(s.bench.ctx, uploader, photo))
		uploading = append(uploading, millisecondsSince(start))
	}
	fmt.Printf("A photo of %d megapixels and %.1f MB takes %.0f ms to upload and %.0f ms to decode: %.2f×.\n",
		megapixels, float64(len(photo))/1e6, percentile(uploading, 50), percentile(decoding, 50),
		percentile(uploading, 50)/percentile(decoding, 50))
}

func (s *server) upload(ctx context.Context, uploader client, file []byte) error {
	address := strings.TrimSuffix(s.endpoint, "/graphql") + "/uploads"
	req := must(http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(file)))
	req.Header.Set("Authorization", "Bearer "+uploader.token)
	resp, err := httpClient.Do(req)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusCreated {
		err = fmt.Errorf("an upload was answered %s: %s", resp.Status, answer)
	}
	return errors.Join(err, resp.Body.Close())
}
