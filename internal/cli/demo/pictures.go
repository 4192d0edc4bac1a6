package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"math"
	"time"

	"fanline/internal/domain/attach"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
)

// landscape is a generated picture of hills under a sky.
type landscape struct {
	alt                   string
	zenith, horizon, land color.RGBA
	// sun is how far from the left the sun or the moon stands, from 0 to 1. It also shifts the hills.
	sun float64
}

func rgb(r, g, b uint8) color.RGBA { return color.RGBA{R: r, G: g, B: b, A: 255} }

var (
	dawn  = landscape{"Dark hills under an orange dawn", rgb(92, 104, 176), rgb(255, 186, 120), rgb(52, 36, 72), 0.3}
	noon  = landscape{"Green hills under a blue sky", rgb(64, 140, 220), rgb(205, 232, 245), rgb(24, 92, 56), 0.75}
	night = landscape{"A full moon over black hills", rgb(10, 14, 44), rgb(66, 78, 140), rgb(6, 8, 22), 0.6}
	dusk  = landscape{"Purple hills under a pink sky", rgb(120, 70, 150), rgb(250, 150, 140), rgb(44, 24, 64), 0.5}
)

func mix(from, to color.RGBA, share float64) color.RGBA {
	share = min(1, max(0, share))
	between := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share) }
	return rgb(between(from.R, to.R), between(from.G, to.G), between(from.B, to.B))
}

func (l landscape) draw(width, height int) image.Image {
	const ridges = 4
	pixels, h := image.NewRGBA(image.Rect(0, 0, width, height)), float64(height)
	for x := range width {
		across := float64(x) / h
		var tops [ridges]float64
		for i := range tops {
			phase := 9*l.sun + 2*float64(i)
			tops[i] = h * (0.52 + 0.11*float64(i) + 0.05*math.Sin(3*across+phase) + 0.02*math.Sin(8*across+3*phase))
		}
		for y := range height {
			fromSun := math.Hypot(float64(x)-l.sun*float64(width), float64(y)-0.33*h)
			c := mix(mix(l.zenith, l.horizon, float64(y)/(0.6*h)), rgb(255, 248, 225), 0.08*h-fromSun)
			for i, top := range tops {
				c = mix(c, mix(l.horizon, l.land, 0.4+0.2*float64(i)), float64(y)-top)
			}
			pixels.SetRGBA(x, y, c)
		}
	}
	return pixels
}

// upload returns the id of a new upload.
func (c *community) upload(ctx context.Context, uploader ident.UserID, pixels image.Image) (*string, error) {
	uploaded, err := c.services.Media.Upload(ctx, uploader, func() (io.Reader, error) {
		var file bytes.Buffer
		return &file, jpeg.Encode(&file, pixels, &jpeg.Options{Quality: 95})
	})
	return new(uploaded.Upload.Global()), err
}

// addPictures gives a few members an avatar, and a blog with pictures.
func (c *community) addPictures(ctx context.Context) error {
	for _, shown := range []struct {
		author, content string
		pictures        []landscape
	}{
		{"stars", "The moon over the dome last night. #sky", []landscape{night}},
		{"boats", "Coming home with the last of the light. #sky", []landscape{dusk}},
		{"trails", "The ridge path at six, and again at noon. #sky", []landscape{dawn, noon}},
	} {
		c.now = c.now.Add(time.Minute)
		author, post := c.userIDs[shown.author], textPost(shown.content)
		avatar, err := c.upload(ctx, author, shown.pictures[0].draw(160, 160))
		if err != nil {
			return err
		}
		change := account.ProfileChange{Avatar: attach.AvatarChange{AvatarUploadID: avatar}}
		if _, err := c.services.Accounts.UpdateProfile(ctx, author, change); err != nil {
			return err
		}
		for _, l := range shown.pictures {
			id, err := c.upload(ctx, author, l.draw(900, 560))
			if err != nil {
				return err
			}
			post.Attachments.Media = append(post.Attachments.Media, attach.Input{UploadID: id, Alt: &l.alt})
		}
		if _, err := c.services.Blogs.Create(ctx, author, post); err != nil {
			return err
		}
	}
	return nil
}
