from oddsbook.cli import main

raise SystemExit(main())
