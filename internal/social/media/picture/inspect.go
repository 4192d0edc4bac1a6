package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"net/http"
	"strings"

	"github.com/bep/imagemeta"
)

// Cause says what is wrong with a file.
type Cause int

// The causes of refusals.
const (
	TooLarge Cause = iota + 1
	Unsupported
	Broken
)

// Refusal is the error for a file that cannot be used. Its message is written for the user who sent the file.
type Refusal struct {
	Cause   Cause
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(cause Cause, format string, args ...any) error {
	return &Refusal{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func broken(format string, err error) error {
	return refuse(Broken, "the %s file is damaged, cut short, or of a kind that cannot be read (%v)",
		strings.ToUpper(format), err)
}

// ErrTooManyBytes refuses a file of over MaxBytes.
var ErrTooManyBytes = refuse(TooLarge, "the file is over the limit of %d MB", MaxBytes>>20)

// File is an uploaded file that is within the limits.
type File struct {
	// Pixels counts those of all its frames.
	Pixels int64
	// Weight is how many pixels of an ordinary picture take as much memory to decode. It is at most MaxPixels.
	Weight int64

	data        []byte
	format      string // as package image names it
	orientation orientation
	profile     []byte
	// canvas is an animated WebP's whole picture, and offset is where its first frame lies in it.
	canvas image.Rectangle
	offset image.Point
}

// maxFileSide is the most that a JPEG or a GIF can have. A PNG with longer rows takes much memory for each of them.
const maxFileSide = 65_535

var metadataFormats = map[string]imagemeta.ImageFormat{
	"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "webp": imagemeta.WebP,
}

// Inspect judges a file's type by its bytes, and checks its size. It decodes no pixel.
func Inspect(data []byte) (*File, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, unsupported(data)
	}
	if err != nil {
		return nil, broken(format, err)
	}
	f := &File{data: data, format: format, Pixels: int64(size.Width) * int64(size.Height)}
	if f.Pixels == 0 {
		return nil, broken(format, errors.New("it has no pixels"))
	}
	f.canvas = image.Rect(0, 0, size.Width, size.Height)
	if f.Pixels <= MaxPixels { // Otherwise the product below could overflow.
		if err := f.readMetadata(); err != nil {
			return nil, broken(format, err)
		}
	}
	if f.Pixels > MaxPixels {
		return nil, refuse(TooLarge, "the picture has over %d megapixels, counting all its frames", MaxPixels/1_000_000)
	}
	if max(size.Width, size.Height) > maxFileSide {
		return nil, refuse(TooLarge, "a side of the picture has over %d pixels", maxFileSide)
	}
	f.Weight = f.Pixels
	if format == "jpeg" {
		return f, f.weighJPEG()
	}
	return f, nil
}

// readMetadata finds the orientation and the colour profile, and counts the frames after the first into Pixels.
func (f *File) readMetadata() error {
	if f.format == "gif" {
		inFrames, err := countGIFPixels(f.data)
		f.Pixels = max(f.Pixels, inFrames)
		return err
	}
	// Viewers show a picture whose metadata is damaged, so an error here only ends the search.
	found, _ := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(f.data), ImageFormat: metadataFormats[f.format], Sources: imagemeta.EXIF | imagemeta.CONFIG,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Namespace == "IFD0" && tag.Tag == "Orientation"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			f.orientation = orientation(value)
			return nil
		},
	})
	f.Pixels *= int64(max(1, found.ImageConfig.FrameCount))
	f.profile = profileOf(f.data, f.format)
	if f.format == "webp" {
		return f.keepFirstWebPFrame()
	}
	return nil
}

// isoBrands names the kinds of file that have the same container as a phone's photos and videos.
var isoBrands = map[string]string{
	"heic": "HEIC", "heix": "HEIC", "hevc": "HEIC", "mif1": "HEIC", "msf1": "HEIC", "avif": "AVIF", "avis": "AVIF",
}

func unsupported(data []byte) error {
	const advice = "; send a JPEG, PNG, GIF or WebP"
	start := string(data[:min(len(data), 512)])
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	switch {
	case start == "":
		return refuse(Broken, "the file is empty"+advice)
	case len(start) >= 12 && start[4:8] == "ftyp" && isoBrands[start[8:12]] != "":
		kind = isoBrands[start[8:12]]
	case strings.HasPrefix(start, "II*\x00"), strings.HasPrefix(start, "MM\x00*"):
		kind = "TIFF"
	case kind != "text/html" && strings.Contains(start, "<svg"):
		kind = "SVG"
	case kind == "application/octet-stream":
		return refuse(Unsupported, "the file is not a picture that can be read"+advice)
	}
	return refuse(Unsupported, "the file is %s, which cannot be read"+advice, kind)
}
