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
//
// A bilinear step reads four pixels for each one that it writes, so it is quick, but loses detail if it shrinks by more
// than half. A large picture is therefore halved first. The library's better filters take several times as long,
// and 32 bytes for each pixel.
func upright(pixels image.Image, side int, o orientation) image.Image {
	size := pixels.Bounds().Size()
	target := fitted(size, side)
	for max(size.X, size.Y) > 2*side {
		size = size.Add(image.Pt(1, 1)).Div(2)
		pixels = scaled(pixels, size)
	}
	turn, isTurned := turns[o]
	if !isTurned {
		if size == target {
			return pixels
		}
		return scaled(pixels, target)
	}

	x, y := float64(target.X)/float64(size.X), float64(target.Y)/float64(size.Y)
	if turn.a == 0 {
		target = image.Pt(target.Y, target.X)
	}
	// An axis that is reversed starts at its far end.
	left, top := -min(0, turn.a+turn.b)*float64(target.X), -min(0, turn.c+turn.d)*float64(target.Y)
	turned := image.NewRGBA(image.Rectangle{Max: target})
	matrix := f64.Aff3{turn.a * x, turn.b * y, left, turn.c * x, turn.d * y, top}
	// A row of the result may be a column of the source. Narrow strips keep what is read in the processor's cache.
	const stripWidth = 64
	for left := 0; left < target.X; left += stripWidth {
		strip := turned.SubImage(image.Rect(left, 0, left+stripWidth, target.Y)).(*image.RGBA)
		draw.ApproxBiLinear.Transform(strip, matrix, pixels, pixels.Bounds(), draw.Src, nil)
	}
	return turned
}

func scaled(pixels image.Image, size image.Point) image.Image {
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
