package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"

	"golang.org/x/image/draw"
)

// minFramePixels is the least that a frame counts as, since each takes some kilobytes for its palette.
const minFramePixels = 10_000

// The bytes that start the blocks of a GIF, and the labels of two extensions.
const (
	gifExtension, gifFrame, gifEnd = 0x21, 0x2c, 0x3b
	gifText, gifApplication        = 0x01, 0xff
)

var errGIFBlocks = errors.New("its blocks do not add up")

// countGIFPixels adds up the sizes of a GIF's frames. Package gif would decode them all before it told their number.
func countGIFPixels(data []byte) (int64, error) {
	const headerBytes, descriptorBytes, textHeaderBytes = 13, 10, 12
	paletteBytes := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	var pixels int64
	for at := headerBytes + paletteBytes(data[10]); at < len(data); {
		switch block := data[at:]; {
		case block[0] == gifEnd:
			return pixels, nil
		case block[0] == gifFrame && len(block) > descriptorBytes:
			width, height := binary.LittleEndian.Uint16(block[5:]), binary.LittleEndian.Uint16(block[7:])
			pixels += max(minFramePixels, int64(width)*int64(height))
			at += descriptorBytes + paletteBytes(block[9]) + 1
		// Package gif would find the end of a malformed extension elsewhere, and then frames that were not counted.
		case block[0] == gifExtension && len(block) > 2 &&
			(block[1] != gifText || block[2] == textHeaderBytes) && (block[1] != gifApplication || block[2] > 0):
			at += 2
		default:
			return 0, errGIFBlocks
		}
		for at < len(data) && data[at] > 0 { // Each piece of a block's data starts with its length.
			at += 1 + int(data[at])
		}
		at++
	}
	return 0, errGIFBlocks
}

// processGIF keeps the frames, with their palettes and their timing.
func (f *File) processGIF(ctx context.Context) (*Picture, error) {
	animation, err := gif.DecodeAll(f.reader(ctx))
	if err != nil {
		return nil, f.decodingError(ctx, err)
	}
	size := image.Pt(animation.Config.Width, animation.Config.Height)
	if target := fitted(size, MaxSide); target != size {
		for i, frame := range animation.Image {
			animation.Image[i] = scaledFrame(frame, size, target)
		}
		size, animation.Config.Width, animation.Config.Height = target, target.X, target.Y
	}
	var out bytes.Buffer
	if err := gif.EncodeAll(&out, animation); err != nil {
		return nil, broken(f.format, err)
	}
	first, frame := image.NewRGBA(image.Rectangle{Max: size}), animation.Image[0]
	draw.Draw(first, frame.Rect, frame, frame.Rect.Min, draw.Src)
	p := &Picture{Format: GIF, Full: out.Bytes()}
	return p, p.describe(first, PNG, nil)
}

// scaledFrame scales a frame along with its canvas. It picks among the palette's indexes, since those cannot be mixed.
func scaledFrame(frame *image.Paletted, from, to image.Point) *image.Paletted {
	scale := func(p image.Point) image.Point { return image.Pt(p.X*to.X/from.X, p.Y*to.Y/from.Y) }
	corner := scale(frame.Rect.Min)
	corner = image.Pt(min(corner.X, to.X-1), min(corner.Y, to.Y-1))
	onePixel := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1, 1))}
	place := image.Rectangle{Min: corner, Max: scale(frame.Rect.Max)}.Union(onePixel)
	smaller := image.NewPaletted(place, frame.Palette)
	asGray := func(p *image.Paletted) *image.Gray { return &image.Gray{Pix: p.Pix, Stride: p.Stride, Rect: p.Rect} }
	draw.NearestNeighbor.Scale(asGray(smaller), smaller.Rect, asGray(frame), frame.Rect, draw.Src, nil)
	return smaller
}
