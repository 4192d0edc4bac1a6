package pictures

import (
	"image/color"
	"slices"
)

func riffChunk(id string, pieces ...[]byte) []byte {
	data := slices.Concat(pieces...)
	return slices.Concat(little.AppendUint32([]byte(id), uint32(len(data))), data, make([]byte, len(data)%2))
}

// webpSize returns a size as WebP's chunks have it.
func webpSize(width, height int) []byte {
	return append(little.AppendUint32(nil, uint32(width-1))[:3], little.AppendUint32(nil, uint32(height-1))[:3]...)
}

// lossless returns the chunk of a picture in one colour. Each of its codes has one symbol, so its pixels take no bits.
func lossless(width, height int, c color.NRGBA) []byte {
	data, used := make([]byte, 16), 0
	write := func(value, bits int) {
		for i := range bits {
			data[used/8] |= byte(value>>i&1) << (used % 8)
			used++
		}
	}
	write(0x2f, 8)
	write(width-1, 14)
	write(height-1, 14)
	write(1, 7) // It has alpha, is of version 0, and has no transform, no cache and only one set of codes.
	for _, symbol := range []uint8{c.G, c.R, c.B, c.A, 0} {
		write(0b101, 3)
		write(int(symbol), 8)
	}
	return riffChunk("VP8L", data)
}

// WebP returns a picture in one colour, or with several colours an animation.
func WebP(width, height int, m Metadata, colors ...color.NRGBA) []byte {
	const hasAnimation, hasXMP, hasEXIF, hasAlpha, hasProfile = 1 << 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5
	flags, body := byte(hasXMP|hasEXIF|hasAlpha), lossless(width, height, colors[0])
	if len(colors) > 1 {
		flags, body = flags|hasAnimation, riffChunk("ANIM", make([]byte, 6))
		for _, c := range colors {
			header := slices.Concat(make([]byte, 6), webpSize(width, height), []byte{100, 0, 0, 0})
			body = append(body, riffChunk("ANMF", header, lossless(width, height, c))...)
		}
	}
	if m.Profile != nil {
		flags, body = flags|hasProfile, append(riffChunk("ICCP", m.Profile), body...)
	}
	return riffChunk("RIFF", []byte("WEBP"), riffChunk("VP8X", []byte{flags, 0, 0, 0}, webpSize(width, height)),
		body, riffChunk("EXIF", m.exif()), riffChunk("XMP ", m.xmp()))
}
