package demo

import "context"

// addChoices has the demo user follow a tag and keep a list. Both bring in members whom they do not follow.
func (c *community) addChoices(ctx context.Context) error {
	choices := c.services.Choices
	if _, err := choices.FollowTag(ctx, c.demoUser, "repairs"); err != nil {
		return err
	}
	created, err := choices.CreateList(ctx, c.demoUser, "Food")
	if err != nil {
		return err
	}
	for _, handle := range []string{"bakery", "garden", "bees"} {
		if _, err := choices.AddToList(ctx, c.demoUser, created.List.ID, c.userIDs[handle]); err != nil {
			return err
		}
	}
	return nil
}
