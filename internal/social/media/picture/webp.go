package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"io"
	"slices"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

// webpChunk returns the data of the first chunk with an id, or nil.
func webpChunk(file []byte, id string) []byte {
	_, chunks, err := riff.NewReader(bytes.NewReader(file))
	for err == nil {
		var found riff.FourCC
		var chunk io.Reader
		if found, _, chunk, err = chunks.Next(); err == nil && string(found[:]) == id {
			data, _ := io.ReadAll(chunk) // The decoder refuses one that is cut short.
			return data
		}
	}
	return nil
}

// keepFirstWebPFrame makes a still WebP of an animated one, which the decoder cannot read.
func (f *File) keepFirstWebPFrame() error {
	const frameHeaderBytes, hasAlpha = 16, 1 << 4
	frame := webpChunk(f.data, "ANMF")
	if len(frame) < frameHeaderBytes {
		return nil
	}
	size, chunks := frame[6:12], frame[frameHeaderBytes:]
	doubled := func(b []byte) int { return 2 * (int(b[0]) | int(b[1])<<8 | int(b[2])<<16) }
	f.offset = image.Pt(doubled(frame[0:3]), doubled(frame[3:6]))
	flags := make([]byte, 4)
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		flags[0] = hasAlpha
	}
	body := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), flags, size, chunks)
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(body))) //nolint:gosec // It is below MaxBytes.
	f.data = slices.Concat([]byte("RIFF"), length, body)
	still, err := webp.DecodeConfig(bytes.NewReader(f.data))
	if err == nil && int64(still.Width)*int64(still.Height) > f.Pixels {
		return errors.New("a frame is larger than the picture")
	}
	return err
}

// onCanvas gives a frame back the clear margins that its encoder has cut off.
func (f *File) onCanvas(frame image.Image) image.Image {
	if frame.Bounds() == f.canvas {
		return frame
	}
	whole := image.NewRGBA(f.canvas)
	draw.Draw(whole, frame.Bounds().Add(f.offset), frame, image.Point{}, draw.Src)
	return whole
}

// toFullRange corrects the colours of a lossy WebP. Its luma runs from 16 to 235 and its chroma from 16 to 240, but
// the decoder returns them in a type that means 0 to 255, which would turn black and white into greys.
func toFullRange(pixels image.Image) {
	var planes *image.YCbCr
	switch p := pixels.(type) {
	case *image.YCbCr:
		planes = p
	case *image.NYCbCrA:
		planes = &p.YCbCr
	default:
		return
	}
	stretch := func(plane []uint8, from, to, span int) {
		for i, value := range plane {
			plane[i] = uint8(min(255, max(0, to+(int(value)-from)*255/span))) //nolint:gosec // It is clamped.
		}
	}
	stretch(planes.Y, 16, 0, 235-16)
	stretch(planes.Cb, 128, 128, 240-16)
	stretch(planes.Cr, 128, 128, 240-16)
}
