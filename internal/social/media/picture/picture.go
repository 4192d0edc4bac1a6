// Package picture turns an uploaded file into files that are safe to publish.
//
// It decodes the pixels and encodes them anew, so nothing else of the original stays but its colour profile.
// picture.go has the steps, and inspect.go reads what they need before any pixel is decoded. scale.go scales and
// turns pixels, profile.go carries a colour profile over, and the other files have what one format needs besides.
package picture

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/bbrks/go-blurhash"
)

// The limits on a file, and the sizes of what is made from it.
const (
	MaxBytes  = 20 << 20
	MaxPixels = 50_000_000
	// MaxSide and ThumbnailSide are the lengths of the longer side, in pixels.
	MaxSide       = 2560
	ThumbnailSide = 640
)

// Format is the encoding of a result, named by its files' extension.
type Format string

// The formats of results.
const (
	JPEG Format = "jpg"
	PNG  Format = "png"
	GIF  Format = "gif"
)

// Picture is an upright picture that is ready to be stored.
type Picture struct {
	Format Format
	Full   []byte
	// Thumbnail has the same format, except that a GIF's is a PNG of its first frame.
	Thumbnail     []byte
	Width, Height int
	BlurHash      string
}

// Process decodes a file, which takes memory and time in proportion to its Weight. It stops soon after ctx ends.
func (f *File) Process(ctx context.Context) (*Picture, error) {
	if f.format == "gif" {
		return f.processGIF(ctx)
	}
	pixels, err := f.decode(ctx)
	if err != nil {
		return nil, err
	}
	format := PNG
	if _, isLossy := pixels.(*image.YCbCr); isLossy || f.format == "jpeg" {
		format = JPEG
	}
	full := upright(pixels, MaxSide, f.orientation)
	encoded, err := encode(full, format, f.profile)
	if err != nil {
		return nil, err
	}
	p := &Picture{Format: format, Full: encoded}
	return p, p.describe(full, format, f.profile)
}

func (f *File) decode(ctx context.Context) (image.Image, error) {
	pixels, _, err := image.Decode(f.reader(ctx))
	if err != nil {
		return nil, f.decodingError(ctx, err)
	}
	if f.format == "webp" {
		toFullRange(pixels)
		return f.onCanvas(pixels), nil
	}
	return pixels, nil
}

// reader fails once ctx has ended. A decoder has no other way to stop, and a small file can keep one busy for minutes.
func (f *File) reader(ctx context.Context) io.Reader {
	return cancellable{ctx, bytes.NewReader(f.data)}
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

func (f *File) decodingError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return refuse(TooLarge, "the picture takes too long to decode; save it again in a simpler form")
	}
	return broken(f.format, err)
}

// describe sets the size, the thumbnail and the BlurHash from the full picture.
func (p *Picture) describe(full image.Image, thumbnailFormat Format, profile []byte) (err error) {
	const (
		blurHashSide                  = 32
		blurHashColumns, blurHashRows = 4, 3
	)
	p.Width, p.Height = full.Bounds().Dx(), full.Bounds().Dy()
	thumbnail := upright(full, ThumbnailSide, asStored)
	if p.Thumbnail, err = encode(thumbnail, thumbnailFormat, profile); err != nil {
		return err
	}
	p.BlurHash, err = blurhash.Encode(blurHashColumns, blurHashRows,
		onWhite(upright(thumbnail, blurHashSide, asStored)))
	return err
}

// encode writes a JPEG or a PNG, with the colour profile if there is one.
func encode(pixels image.Image, format Format, profile []byte) ([]byte, error) {
	const quality = 85
	var out bytes.Buffer
	var err error
	if format == JPEG {
		err = jpeg.Encode(&out, pixels, &jpeg.Options{Quality: quality})
	} else {
		err = png.Encode(&out, pixels)
	}
	if err != nil {
		return nil, fmt.Errorf("encoding a picture: %w", err)
	}
	return withProfile(out.Bytes(), format, profile), nil
}
