-- A made-up company. Every row follows from its number, so each copy is the same.

CREATE TABLE offices ( -- Where departments are based
  office_id INTEGER PRIMARY KEY,
  city      TEXT NOT NULL,
  country   TEXT NOT NULL -- ISO 3166 code of two letters
);

CREATE TABLE departments ( -- The units of the company
  department_id INTEGER PRIMARY KEY,
  name          TEXT NOT NULL UNIQUE,
  office_id     INTEGER NOT NULL REFERENCES offices (office_id)
);

CREATE TABLE jobs ( -- Job levels and their pay bands
  job_id     INTEGER PRIMARY KEY,
  title      TEXT NOT NULL UNIQUE,
  min_salary INTEGER NOT NULL, -- Euros a year
  max_salary INTEGER NOT NULL, -- Euros a year
  CHECK (min_salary <= max_salary)
);

CREATE TABLE employees ( -- Everyone who works here or once did
  employee_id   INTEGER PRIMARY KEY,
  login         TEXT NOT NULL UNIQUE, -- The principal in this person's token
  first_name    TEXT NOT NULL,
  last_name     TEXT NOT NULL,
  department_id INTEGER NOT NULL REFERENCES departments (department_id),
  job_id        INTEGER NOT NULL REFERENCES jobs (job_id),
  manager_id    INTEGER REFERENCES employees (employee_id), -- NULL for the head of a department
  salary        INTEGER NOT NULL CHECK (salary > 0), -- Euros a year
  hired_on      DATE NOT NULL,
  left_on       DATE -- NULL while employed
);
CREATE INDEX employees_by_department ON employees (department_id);

CREATE TABLE projects ( -- Work that people are assigned to
  project_id    INTEGER PRIMARY KEY,
  name          TEXT NOT NULL UNIQUE,
  department_id INTEGER NOT NULL REFERENCES departments (department_id), -- The department that pays
  budget        INTEGER NOT NULL, -- Euros
  started_on    DATE NOT NULL
);

CREATE TABLE assignments ( -- Who works on which project
  employee_id  INTEGER NOT NULL REFERENCES employees (employee_id),
  project_id   INTEGER NOT NULL REFERENCES projects (project_id),
  weekly_hours INTEGER NOT NULL CHECK (weekly_hours BETWEEN 1 AND 40),
  PRIMARY KEY (employee_id, project_id)
);

CREATE TABLE leave_requests ( -- Holidays and other time off
  request_id  INTEGER PRIMARY KEY,
  employee_id INTEGER NOT NULL REFERENCES employees (employee_id),
  kind        TEXT NOT NULL CHECK (kind IN ('holiday', 'sick', 'training')),
  first_day   DATE NOT NULL,
  days        INTEGER NOT NULL CHECK (days BETWEEN 1 AND 30), -- Working days
  status      TEXT NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'declined'))
);
CREATE INDEX leave_requests_by_employee ON leave_requests (employee_id);

CREATE VIEW department_summary AS -- Headcount and pay of the current staff
SELECT d.name AS department, o.city, count(*) AS headcount, CAST(round(avg(e.salary)) AS INTEGER) AS average_salary
FROM employees e
JOIN departments d USING (department_id)
JOIN offices o USING (office_id)
WHERE e.left_on IS NULL
GROUP BY d.department_id;

INSERT INTO offices VALUES
  (1, 'Lisbon', 'PT'), (2, 'Kraków', 'PL'), (3, 'Tallinn', 'EE'), (4, 'Lyon', 'FR'), (5, 'Cork', 'IE');

INSERT INTO departments VALUES
  (1, 'Engineering', 2), (2, 'Sales', 5), (3, 'Support', 1), (4, 'Logistics', 4), (5, 'Marketing', 1),
  (6, 'Research', 3), (7, 'Finance', 5), (8, 'Design', 3), (9, 'People', 1), (10, 'Legal', 4);

INSERT INTO jobs VALUES
  (1, 'Head of department', 110000, 150000), (2, 'Principal', 88000, 120000), (3, 'Senior specialist', 66000, 92000),
  (4, 'Specialist', 48000, 70000), (5, 'Associate', 36000, 50000), (6, 'Trainee', 26000, 34000);

-- a and b scatter the row's number; squaring a makes the first departments the largest.
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 800),
scattered AS (SELECT n, n * n * 7919 % 10007 AS a, n * n * n * 613 % 9973 AS b FROM numbers),
people AS (
  SELECT n, a, b,
    '["Ada","Bruno","Chiara","Dmitri","Elif","Farid","Greta","Hugo","Imani","Jonas","Keiko","Luís","Maja","Niamh","Omar","Priya","Quentin","Rosa","Sven","Tomasz","Uma","Vera","Wei","Yara","Zoë"]' ->> (a % 25) AS first_name,
    '["Alder","Birch","Cedar","Damson","Elder","Fern","Gorse","Hazel","Ivy","Juniper","Kale","Larch","Maple","Nettle","O''Leander","Poplar","Quince","Rowan","Sorrel","Teasel","Vetch","Willow","Yarrow"]' ->> (b % 23) AS last_name,
    iif(n <= 10, n, 1 + a * a * 10 / (10007 * 10007)) AS department_id,
    iif(n <= 10, 1, '[2,3,3,4,4,4,4,5,5,6]' ->> (b % 10)) AS job_id,
    date('2015-01-05', '+' || (n * 4 + a % 200) || ' days') AS hired_on
  FROM scattered
)
INSERT INTO employees
SELECT n, iif(n = 42, 'demo', 'user' || n), first_name, last_name, department_id, job_id, iif(n > 10, department_id, NULL),
  (min_salary + (max_salary - min_salary) * (a % 101) / 100) / 100 * 100, hired_on,
  iif(n > 50 AND a % 11 = 0, date(hired_on, '+' || (90 + b % 200) || ' days'), NULL)
FROM people JOIN jobs USING (job_id);

WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 39)
INSERT INTO projects
SELECT n + 1,
  ('["Amber","Cobalt","Indigo","Jade","Ochre"]' ->> (n % 5)) || ' ' ||
  ('["Anchor","Beacon","Compass","Delta","Harbour","Lantern","Meadow","Summit"]' ->> (n / 5)),
  1 + n * 7 % 10, 50000 + n * 7919 % 90 * 5000, date('2023-01-09', '+' || (n * 14) || ' days')
FROM numbers;

WITH turns(k) AS (VALUES (0), (1), (2))
INSERT INTO assignments
SELECT employee_id, 1 + (salary / 100 + k * 13) % 40, 4 + (employee_id + k) % 3 * 4
FROM employees, turns
WHERE left_on IS NULL AND k <= employee_id * 7 % 5;

WITH turns(k) AS (VALUES (0), (1), (2), (3))
INSERT INTO leave_requests (employee_id, kind, first_day, days, status)
SELECT employee_id, '["holiday","holiday","holiday","sick","training"]' ->> ((employee_id + k * 3) % 5),
  date('2025-01-06', '+' || (k * 91 + salary / 100 % 11 * 7) || ' days'), 1 + (employee_id * 3 + k * 7) % 10,
  CASE WHEN k = 3 THEN 'pending' WHEN (employee_id + k) % 17 = 0 THEN 'declined' ELSE 'approved' END
FROM employees, turns
WHERE left_on IS NULL AND k <= 1 + employee_id % 4
ORDER BY k, employee_id;
