package picture

import "bytes"

const (
	// maxScans is many times what encoders write. The decoder passes over every pixel for each scan, even an empty one.
	maxScans = 100
	// progressiveWeight allows for the coefficients of a progressive JPEG, which the decoder keeps beside its pixels.
	progressiveWeight = 3
)

// weighJPEG refuses a file that would keep the decoder busy for too long, and sets the Weight of one that is costly.
//
// It searches the whole file for the start of two kinds of segment. Each pattern has five bytes, so that other data,
// such as the video that a phone appends to a photo, almost never matches.
func (f *File) weighJPEG() error {
	scans := 0
	for components := byte(1); components <= 4; components++ {
		scans += bytes.Count(f.data, []byte{0xff, 0xda, 0, 6 + 2*components, components})
		if bytes.Contains(f.data, []byte{0xff, 0xc2, 0, 8 + 3*components, 8}) {
			f.Weight = min(progressiveWeight*f.Pixels, MaxPixels)
		}
	}
	if scans > maxScans {
		return refuse(TooLarge, "the JPEG has over %d scans; save it again in a simpler form", maxScans)
	}
	return nil
}
