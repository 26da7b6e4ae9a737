SET LOCAL lock_timeout = '2s';

-- For the list of a template's users. `|| ''` keeps a statement about one user from choosing it.
CREATE INDEX timelines_by_template_and_user ON timelines (template, (user_id || ''), ref_type) WHERE template IS NOT NULL;
