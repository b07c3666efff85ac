"""Why a step that fails as read may still be right, and the named rules that say so."""
