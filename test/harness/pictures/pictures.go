// Package pictures generates picture files for the tests and the benchmark.
package pictures

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
)

// The colours of Quarters.
var (
	Red    = color.NRGBA{R: 220, G: 20, B: 20, A: 255}
	Green  = color.NRGBA{R: 20, G: 200, B: 20, A: 255}
	Blue   = color.NRGBA{R: 20, G: 20, B: 220, A: 255}
	Yellow = color.NRGBA{R: 230, G: 230, B: 20, A: 255}
)

// Quarters returns pixels that are red and green above, and blue and yellow below.
func Quarters(width, height int) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, c := range []color.Color{Red, Green, Blue, Yellow} {
		corner := image.Pt(i%2*width/2, i/2*height/2)
		draw.Draw(pixels, pixels.Rect.Add(corner), image.NewUniform(c), image.Point{}, draw.Src)
	}
	return pixels
}

// Photo returns smooth shapes with grain, which a JPEG holds in about as many bytes as a phone's photo.
func Photo(width, height int) image.Image {
	pixels := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range pixels.Y {
		pixels.Y[i] = uint8(40 + (i%width/24+i/width/16)%160 + random.IntN(16))
	}
	for i := range pixels.Cb {
		pixels.Cb[i], pixels.Cr[i] = uint8(96+i%pixels.CStride/40%64), uint8(96+i/pixels.CStride/30%64)
	}
	return pixels
}

// Metadata is what a file holds besides its pixels. A zero field is left out.
type Metadata struct {
	Orientation uint16
	// Text goes into EXIF, XMP and, where the format has one, a comment.
	Text    string
	Profile []byte
}

var big, little = binary.BigEndian, binary.LittleEndian

// exif returns a TIFF structure with a description and an orientation.
func (m Metadata) exif() []byte {
	const textOffset = 38
	text := m.Text + "    \x00" // A value of up to four bytes would be stored in place of its offset.
	data, _ := binary.Append([]byte("MM\x00*\x00\x00\x00\x08"), big, []uint16{
		2,
		0x010e, 2, 0, uint16(len(text)), 0, textOffset,
		0x0112, 3, 0, 1, max(1, m.Orientation), 0,
		0, 0,
	})
	return append(data, text...)
}

func (m Metadata) xmp() []byte {
	return []byte(`<x:xmpmeta xmlns:x="adobe:ns:meta/">` + m.Text + `</x:xmpmeta>`)
}

// Segment returns a segment of a JPEG.
func Segment(marker byte, pieces ...[]byte) []byte {
	data := slices.Concat(pieces...)
	return append(big.AppendUint16([]byte{0xff, marker}, uint16(2+len(data))), data...)
}

// JPEG encodes pixels.
func JPEG(pixels image.Image, m Metadata) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, pixels, &jpeg.Options{Quality: 92})
	segments := slices.Concat(
		Segment(0xe1, []byte("Exif\x00\x00"), m.exif()),
		Segment(0xe1, []byte("http://ns.adobe.com/xap/1.0/\x00"), m.xmp()),
		Segment(0xfe, []byte(m.Text)),
	)
	if m.Profile != nil {
		segments = append(segments, Segment(0xe2, []byte("ICC_PROFILE\x00\x01\x01"), m.Profile)...)
	}
	return slices.Concat(file.Next(2), segments, file.Bytes())
}

func pngChunk(name string, data []byte) []byte {
	body := append([]byte(name), data...)
	return big.AppendUint32(append(big.AppendUint32(nil, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
}

// PNG encodes pixels.
func PNG(pixels image.Image, m Metadata) []byte {
	const headerBytes = 33
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, pixels)
	chunks := slices.Concat(
		pngChunk("eXIf", m.exif()),
		pngChunk("iTXt", append([]byte("XML:com.adobe.xmp\x00\x00\x00\x00\x00"), m.xmp()...)),
		pngChunk("tEXt", []byte("Comment\x00"+m.Text)),
	)
	if m.Profile != nil {
		chunks = append(chunks, pngChunk("iCCP", append([]byte("P3\x00\x00"), Deflate(m.Profile)...))...)
	}
	return slices.Concat(file.Next(headerBytes), chunks, file.Bytes())
}

// Deflate compresses data as a PNG does.
func Deflate(data []byte) []byte {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

// PNGHeader returns a PNG that states a size, and has no pixels.
func PNGHeader(width, height uint32) []byte {
	header := append(big.AppendUint32(big.AppendUint32(nil, width), height), 8, 6, 0, 0, 0)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", header), pngChunk("IEND", nil))
}

// GIF returns an animation with a frame of each colour, each shown for a tenth of a second longer than the last.
func GIF(width, height int, colors ...color.Color) []byte {
	var animation gif.GIF
	for i, c := range colors {
		animation.Image = append(animation.Image, image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{c}))
		animation.Delay = append(animation.Delay, 10*(i+1))
	}
	var file bytes.Buffer
	_ = gif.EncodeAll(&file, &animation)
	return file.Bytes()
}
