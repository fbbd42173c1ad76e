"""A user's folder: settings, forecast history and the weekly update."""
