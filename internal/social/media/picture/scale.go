package picture

import (
	"image"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

// orientation is the value of the EXIF tag that says how stored pixels must be turned and mirrored.
type orientation int

const asStored orientation = 1

// turns has, for each orientation but asStored, the matrix that makes its pixels upright:
// x' = a·x + b·y, y' = c·x + d·y.
var turns = map[orientation]struct{ a, b, c, d float64 }{
	2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1},
	5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
}

// fitted returns a size whose longer side is at most side, and that has about the same shape.
func fitted(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	if longer <= side {
		return size
	}
	scale := func(length int) int { return max(1, (length*side+longer/2)/longer) }
	return image.Pt(scale(size.X), scale(size.Y))
}

// upright returns pixels turned, and no longer than side. It returns its argument if that needs no change.
func upright(pixels image.Image, side int, o orientation) image.Image {
	size := pixels.Bounds().Size()
	turn, isTurned := turns[o]
	if !isTurned && fitted(size, side) == size {
		return pixels
	}
	target := fitted(size, side)
	if isTurned && turn.a == 0 {
		target = image.Pt(target.Y, target.X)
	}
	if planes, isPhoto := pixels.(*image.YCbCr); isPhoto {
		return resampledPlanes(planes, target, o)
	}
	return resampled(pixels, target, o)
}

// resampledPlanes is resampled for each plane of a photo by itself, which spares converting its colours twice.
func resampledPlanes(from *image.YCbCr, size image.Point, o orientation) image.Image {
	to := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
	sources := planesOf(from)
	for i, plane := range planesOf(to) {
		gray := resampled(sources[i], plane.Rect.Size(), o)
		for j := range plane.Pix {
			plane.Pix[j] = gray.Pix[4*j]
		}
	}
	return to
}

func planesOf(p *image.YCbCr) []*image.Gray {
	last := p.COffset(p.Rect.Max.X-1, p.Rect.Max.Y-1)
	chroma := image.Rect(0, 0, last%p.CStride+1, last/p.CStride+1)
	return []*image.Gray{
		{Pix: p.Y, Stride: p.YStride, Rect: p.Rect},
		{Pix: p.Cb, Stride: p.CStride, Rect: chroma},
		{Pix: p.Cr, Stride: p.CStride, Rect: chroma},
	}
}

// resampled returns pixels turned, and then scaled to a size.
//
// A bilinear step reads four pixels for each one that it writes, so it is quick, but loses detail if it shrinks by more
// than half. A large picture is therefore halved first. The library's better filters take several times as long,
// and 32 bytes for each pixel.
func resampled(pixels image.Image, target image.Point, o orientation) *image.RGBA {
	turn, isTurned := turns[o]
	size, unturned := pixels.Bounds().Size(), target
	if isTurned && turn.a == 0 {
		unturned = image.Pt(target.Y, target.X)
	}
	for size.X > 2*unturned.X || size.Y > 2*unturned.Y {
		size = image.Pt(max(unturned.X, (size.X+1)/2), max(unturned.Y, (size.Y+1)/2))
		pixels = scaled(pixels, size)
	}
	if !isTurned {
		return scaled(pixels, target)
	}

	x, y := float64(unturned.X)/float64(size.X), float64(unturned.Y)/float64(size.Y)
	// An axis that is reversed starts at its far end.
	left, top := -min(0, turn.a+turn.b)*float64(target.X), -min(0, turn.c+turn.d)*float64(target.Y)
	turned := image.NewRGBA(image.Rectangle{Max: target})
	matrix := f64.Aff3{turn.a * x, turn.b * y, left, turn.c * x, turn.d * y, top}
	// A row of the result may be a column of the source. Narrow strips keep what is read in the processor's cache.
	const stripWidth = 64
	for start := 0; start < target.X; start += stripWidth {
		strip := turned.SubImage(image.Rect(start, 0, start+stripWidth, target.Y)).(*image.RGBA)
		draw.ApproxBiLinear.Transform(strip, matrix, pixels, pixels.Bounds(), draw.Src, nil)
	}
	return turned
}

func scaled(pixels image.Image, size image.Point) *image.RGBA {
	smaller := image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(smaller, smaller.Rect, pixels, pixels.Bounds(), draw.Src, nil)
	return smaller
}

// onWhite fills what is clear. A BlurHash has no transparency, and would show it as black.
func onWhite(pixels image.Image) image.Image {
	filled := image.NewRGBA(pixels.Bounds())
	draw.Draw(filled, filled.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(filled, filled.Rect, pixels, filled.Rect.Min, draw.Over)
	return filled
}
