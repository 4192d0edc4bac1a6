package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// An ICC profile says which colours a picture's numbers stand for. Phones write Display P3, which looks dull without
// its profile. Converting the pixels would take seconds for each megapixel, so the profile is copied instead, unparsed.

// maxProfileBytes is far more than a profile for a screen needs. Those of phones have under 1 KB.
const maxProfileBytes = 256 << 10

const (
	// jpegProfileMark starts each segment of a profile in a JPEG. Its number and the count of segments follow.
	jpegProfileMark = "ICC_PROFILE\x00"
	jpegApp2        = 0xe2
	jpegStartOfScan = 0xda
	// pngHeaderBytes is the length of a PNG's signature and first chunk.
	pngHeaderBytes = 33
)

// profileOf returns a file's profile, or nil if it has none for RGB, which is what the results are in.
func profileOf(file []byte, format string) []byte {
	var profile []byte
	switch format {
	case "jpeg":
		profile = jpegProfile(file)
	case "png":
		profile = pngProfile(file)
	case "webp":
		profile = webpChunk(file, "ICCP")
	}
	const headerBytes = 128
	if len(profile) < headerBytes || len(profile) > maxProfileBytes {
		return nil
	}
	size := int64(binary.BigEndian.Uint32(profile))
	if size > int64(len(profile)) || string(profile[16:20]) != "RGB " || string(profile[36:40]) != "acsp" {
		return nil
	}
	return profile[:size]
}

func jpegProfile(file []byte) (profile []byte) {
	for rest := file[2:]; len(rest) >= 4 && rest[0] == 0xff && rest[1] != jpegStartOfScan; {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			return nil
		}
		piece, ok := bytes.CutPrefix(rest[4:end], []byte(jpegProfileMark))
		if ok && rest[1] == jpegApp2 && len(piece) > 2 {
			profile = append(profile, piece[2:]...)
		}
		rest = rest[end:]
	}
	return profile
}

func pngProfile(file []byte) []byte {
	const framingBytes = 12 // a chunk's length, type and checksum
	for rest := file[pngHeaderBytes:]; len(rest) >= framingBytes; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-framingBytes) {
			return nil
		}
		if string(rest[4:8]) == "iCCP" {
			_, compressed, _ := bytes.Cut(rest[8:8+length], []byte{0, 0}) // The name ends, and the method is zero.
			inflated, err := zlib.NewReader(bytes.NewReader(compressed))
			if err != nil {
				return nil
			}
			// One that is cut short is dropped later.
			profile, _ := io.ReadAll(io.LimitReader(inflated, maxProfileBytes+1))
			return profile
		}
		rest = rest[framingBytes+length:]
	}
	return nil
}

// withProfile puts a profile, which may be empty, into a file that Go's encoder has written.
//
//nolint:gosec // maxProfileBytes bounds the lengths that are converted.
func withProfile(file []byte, format Format, profile []byte) []byte {
	if len(profile) == 0 {
		return file
	}
	if format == PNG {
		chunk := bytes.NewBufferString("iCCPICC\x00\x00")
		deflated := zlib.NewWriter(chunk)
		_, _ = deflated.Write(profile) // A buffer cannot fail.
		_ = deflated.Close()
		length := binary.BigEndian.AppendUint32(nil, uint32(chunk.Len()-len("iCCP")))
		checksum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk.Bytes()))
		return slices.Concat(file[:pngHeaderBytes], length, chunk.Bytes(), checksum, file[pngHeaderBytes:])
	}
	const maxPieceBytes = 65_000
	pieces := slices.Collect(slices.Chunk(profile, maxPieceBytes))
	var segments []byte
	for i, piece := range pieces {
		data := slices.Concat([]byte(jpegProfileMark), []byte{byte(i + 1), byte(len(pieces))}, piece)
		segments = append(binary.BigEndian.AppendUint16(append(segments, 0xff, jpegApp2), uint16(2+len(data))), data...)
	}
	return slices.Concat(file[:2], segments, file[2:])
}
