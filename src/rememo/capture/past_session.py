from rememo.capture.importers.past_sessions import unread_warnings as unread_warnings
