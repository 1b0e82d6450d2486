CREATE TABLE IF NOT EXISTS {{.Table}} (
  id INTEGER PRIMARY KEY,
  mcp_client TEXT NOT NULL,
  model TEXT,
  end_point_type TEXT,
  end_point_name TEXT NOT NULL,
  log_message TEXT,
  created_on TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  created_by TEXT DEFAULT 'sqlgate',
  updated_on TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  updated_by TEXT DEFAULT 'sqlgate',
  principal TEXT,
  request_ecid TEXT
)
