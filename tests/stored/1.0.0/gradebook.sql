BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('a6efbdb979fb40e2bf1c758ad2b2feb1','conjunctions','2027-01-10 12:00:00.000000','sqcourse');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('af7f8931170349398abdb2b78ca1968b','selfcheck-significant_literals','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('4a36997e5e91415286855e48aa6f4c4a','selfcheck-harmful_literals','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('a4eb7074cddd48fcb88f36dfbb6abb0a','proof_band','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('6e476001b13b4ec0bc0da2bcf38c7245','selfcheck-learn_conjunction','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('4e2603146a064e2c81950f5e00931f40','proof_error','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('3cd248040b4f4ce5b794ab537278388b','proof_one_query','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('02abb3d313954f0280c8170b73fd5082','check-finds_significant_literals','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('e781252d57ea43c79c132fd3825c2781','check-significant_at_the_band_edges','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('255953efe6be4a228e7dc96e010d9095','check-significant_within_limits','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('78492d4f36c64ea59e3ab94f8f26837f','check-finds_harmful_literals','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('4b0b697a4d774cde9e139417fd05f24d','check-harmful_at_the_band_edges','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('6dd64b9cfb134ae2aa8a99e82d952583','check-harmful_within_limits','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('836d3ba78a76416ca28f169072bcbe91','check-learns_any_target','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('b5e1ce09865647dfaf241700e247fe96','check-small_harms_add_up','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('be70f57368c640a8a44ac57716d13545','check-keeps_the_targets_literals','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('9193182de5e34d6eb2be349e08b08f7b','check-learns_within_limits','0f1ad373dfc84e7d89cb508349941d56','GradeCell');
INSERT INTO "base_cell" VALUES('e2fda59e01b34f55958e37e16db12c89','answer-significant_literals','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
INSERT INTO "base_cell" VALUES('384caadba55548539f5f36f3d71e41a7','answer-harmful_literals','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
INSERT INTO "base_cell" VALUES('991b6fee24cb4fc1a55467027e4b82e7','proof_band','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
INSERT INTO "base_cell" VALUES('b6a8ba35c35346f581b9e30783e2df07','answer-learn_conjunction','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
INSERT INTO "base_cell" VALUES('05ed1bf8511247099452a9e3ed68c175','proof_error','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
INSERT INTO "base_cell" VALUES('32753d2a6cc24d36aeec0fd4a76a5ad0','proof_one_query','0f1ad373dfc84e7d89cb508349941d56','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('370021cdd59a4928902e8f1abfa90c82','56a8f25e9d924323a1c99fe8564afb03','e2fda59e01b34f55958e37e16db12c89',NULL,NULL);
INSERT INTO "comment" VALUES('9487fcbf1fe94590bf6316efb0d692aa','56a8f25e9d924323a1c99fe8564afb03','384caadba55548539f5f36f3d71e41a7',NULL,NULL);
INSERT INTO "comment" VALUES('708246ad07434cda8c0f6a39af8ecd46','56a8f25e9d924323a1c99fe8564afb03','991b6fee24cb4fc1a55467027e4b82e7',NULL,'Name the worst answer.');
INSERT INTO "comment" VALUES('e6848b8a64634bf98344161394f806c8','56a8f25e9d924323a1c99fe8564afb03','b6a8ba35c35346f581b9e30783e2df07',NULL,NULL);
INSERT INTO "comment" VALUES('079aa3bd33cd4238a42ca2845c7f2eb3','56a8f25e9d924323a1c99fe8564afb03','05ed1bf8511247099452a9e3ed68c175',NULL,NULL);
INSERT INTO "comment" VALUES('a6292b6aedb44adab1abe6229763d8bc','56a8f25e9d924323a1c99fe8564afb03','32753d2a6cc24d36aeec0fd4a76a5ad0',NULL,NULL);
INSERT INTO "comment" VALUES('be508d3baf9a4f8dbaa03ede1672cfff','83c28f8f7a25473488b002d507b37ebe','e2fda59e01b34f55958e37e16db12c89',NULL,NULL);
INSERT INTO "comment" VALUES('f41eea08a7164529a1fcfb2fcb252cfa','83c28f8f7a25473488b002d507b37ebe','384caadba55548539f5f36f3d71e41a7',NULL,NULL);
INSERT INTO "comment" VALUES('c6ddf57e4ed94f0384dcf866fd87d736','83c28f8f7a25473488b002d507b37ebe','991b6fee24cb4fc1a55467027e4b82e7',NULL,NULL);
INSERT INTO "comment" VALUES('360140ac529a414e8eb9aee4206e64e1','83c28f8f7a25473488b002d507b37ebe','b6a8ba35c35346f581b9e30783e2df07',NULL,'One point for the idea.');
INSERT INTO "comment" VALUES('d3733b6679f9467d8528a5694365e9c8','83c28f8f7a25473488b002d507b37ebe','05ed1bf8511247099452a9e3ed68c175',NULL,NULL);
INSERT INTO "comment" VALUES('19630b257f464316b2c13fef27486394','83c28f8f7a25473488b002d507b37ebe','32753d2a6cc24d36aeec0fd4a76a5ad0',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('sqcourse');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('48ecf117893f4e638101ba01b93e55ff','56a8f25e9d924323a1c99fe8564afb03','af7f8931170349398abdb2b78ca1968b',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ba28c3e8adc846f2b55734fbb8e7f197','56a8f25e9d924323a1c99fe8564afb03','4a36997e5e91415286855e48aa6f4c4a',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('6722d202773e4afb908e33e7bf89745f','56a8f25e9d924323a1c99fe8564afb03','a4eb7074cddd48fcb88f36dfbb6abb0a',NULL,2.5,NULL,0);
INSERT INTO "grade" VALUES('4ec2481131844c0885f4f04eb04fa38d','56a8f25e9d924323a1c99fe8564afb03','6e476001b13b4ec0bc0da2bcf38c7245',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a4875386117e4213ab0264c2d53a178f','56a8f25e9d924323a1c99fe8564afb03','4e2603146a064e2c81950f5e00931f40',NULL,4.0,NULL,0);
INSERT INTO "grade" VALUES('cf52a717201142099db6d266ea7cc822','56a8f25e9d924323a1c99fe8564afb03','3cd248040b4f4ce5b794ab537278388b',NULL,1.0,NULL,0);
INSERT INTO "grade" VALUES('1b81e339363b492e807b398dff68eaf3','56a8f25e9d924323a1c99fe8564afb03','02abb3d313954f0280c8170b73fd5082',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('3556e4d0069145db9aa85d8e42c018e3','56a8f25e9d924323a1c99fe8564afb03','e781252d57ea43c79c132fd3825c2781',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('533d69b26f584ac2bb6f27af628be701','56a8f25e9d924323a1c99fe8564afb03','255953efe6be4a228e7dc96e010d9095',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7ef534c3c6b54c5a9c1c0c6609a4f35f','56a8f25e9d924323a1c99fe8564afb03','78492d4f36c64ea59e3ab94f8f26837f',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('13c4c4fb505d48689d336547ea052bb3','56a8f25e9d924323a1c99fe8564afb03','4b0b697a4d774cde9e139417fd05f24d',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9797bb7ebd15489d88a87e02c1043854','56a8f25e9d924323a1c99fe8564afb03','6dd64b9cfb134ae2aa8a99e82d952583',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a4f8119ad4114b58b07e77f056e42048','56a8f25e9d924323a1c99fe8564afb03','836d3ba78a76416ca28f169072bcbe91',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0f168a5d5e0f44a0ad7fffff29f2f29c','56a8f25e9d924323a1c99fe8564afb03','b5e1ce09865647dfaf241700e247fe96',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9b20e9155d944e6c9674c22a122b48ba','56a8f25e9d924323a1c99fe8564afb03','be70f57368c640a8a44ac57716d13545',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0be60ac1773f456fb0eec915a61f417b','56a8f25e9d924323a1c99fe8564afb03','9193182de5e34d6eb2be349e08b08f7b',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0950ca6c226e452f8869f2e92fde4706','83c28f8f7a25473488b002d507b37ebe','af7f8931170349398abdb2b78ca1968b',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('bbcf7e0a6f7a4c4e982d19e046b47d52','83c28f8f7a25473488b002d507b37ebe','4a36997e5e91415286855e48aa6f4c4a',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('6a625b7202a643cdac8bb8237ee71ed4','83c28f8f7a25473488b002d507b37ebe','a4eb7074cddd48fcb88f36dfbb6abb0a',NULL,3.0,NULL,0);
INSERT INTO "grade" VALUES('408d13a7cebf4d7fa9202df10d694bf3','83c28f8f7a25473488b002d507b37ebe','6e476001b13b4ec0bc0da2bcf38c7245',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('b0b1747bc5f64171b034a7078ba7259b','83c28f8f7a25473488b002d507b37ebe','4e2603146a064e2c81950f5e00931f40',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('7cc5b51ddce54d419a508ca93cce6953','83c28f8f7a25473488b002d507b37ebe','3cd248040b4f4ce5b794ab537278388b',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('3e64cdd92b5a49f7a9f643cd230ef9cb','83c28f8f7a25473488b002d507b37ebe','02abb3d313954f0280c8170b73fd5082',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ba420be249274d5ca153e363214bda55','83c28f8f7a25473488b002d507b37ebe','e781252d57ea43c79c132fd3825c2781',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('6730fb945e9d452ba804960bd189cb1d','83c28f8f7a25473488b002d507b37ebe','255953efe6be4a228e7dc96e010d9095',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('8d921f1bb4af4b3a86802ef4b8d41b34','83c28f8f7a25473488b002d507b37ebe','78492d4f36c64ea59e3ab94f8f26837f',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ceefcd8a7ef8458a932cfdbbcf664061','83c28f8f7a25473488b002d507b37ebe','4b0b697a4d774cde9e139417fd05f24d',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('d6aa8b5cd8a648038c6c66b4f66515b6','83c28f8f7a25473488b002d507b37ebe','6dd64b9cfb134ae2aa8a99e82d952583',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('00d1677c3fc4471fbc87d1b97702eddb','83c28f8f7a25473488b002d507b37ebe','836d3ba78a76416ca28f169072bcbe91',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7fb97b822b2d4a25aba99399f3c7cd4a','83c28f8f7a25473488b002d507b37ebe','b5e1ce09865647dfaf241700e247fe96',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('3ec7c33981714ffb8597ba8b523a0620','83c28f8f7a25473488b002d507b37ebe','be70f57368c640a8a44ac57716d13545',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('e955305616684384b5ceb772464f5724','83c28f8f7a25473488b002d507b37ebe','9193182de5e34d6eb2be349e08b08f7b',0.0,1.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('af7f8931170349398abdb2b78ca1968b',0.0,'code');
INSERT INTO "grade_cells" VALUES('4a36997e5e91415286855e48aa6f4c4a',0.0,'code');
INSERT INTO "grade_cells" VALUES('a4eb7074cddd48fcb88f36dfbb6abb0a',3.0,'markdown');
INSERT INTO "grade_cells" VALUES('6e476001b13b4ec0bc0da2bcf38c7245',0.0,'code');
INSERT INTO "grade_cells" VALUES('4e2603146a064e2c81950f5e00931f40',4.0,'markdown');
INSERT INTO "grade_cells" VALUES('3cd248040b4f4ce5b794ab537278388b',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('02abb3d313954f0280c8170b73fd5082',1.0,'code');
INSERT INTO "grade_cells" VALUES('e781252d57ea43c79c132fd3825c2781',2.0,'code');
INSERT INTO "grade_cells" VALUES('255953efe6be4a228e7dc96e010d9095',1.0,'code');
INSERT INTO "grade_cells" VALUES('78492d4f36c64ea59e3ab94f8f26837f',1.0,'code');
INSERT INTO "grade_cells" VALUES('4b0b697a4d774cde9e139417fd05f24d',2.0,'code');
INSERT INTO "grade_cells" VALUES('6dd64b9cfb134ae2aa8a99e82d952583',1.0,'code');
INSERT INTO "grade_cells" VALUES('836d3ba78a76416ca28f169072bcbe91',3.0,'code');
INSERT INTO "grade_cells" VALUES('b5e1ce09865647dfaf241700e247fe96',3.0,'code');
INSERT INTO "grade_cells" VALUES('be70f57368c640a8a44ac57716d13545',3.0,'code');
INSERT INTO "grade_cells" VALUES('9193182de5e34d6eb2be349e08b08f7b',3.0,'code');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('0f1ad373dfc84e7d89cb508349941d56','conjunctions','a6efbdb979fb40e2bf1c758ad2b2feb1','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('e2fda59e01b34f55958e37e16db12c89');
INSERT INTO "solution_cells" VALUES('384caadba55548539f5f36f3d71e41a7');
INSERT INTO "solution_cells" VALUES('991b6fee24cb4fc1a55467027e4b82e7');
INSERT INTO "solution_cells" VALUES('b6a8ba35c35346f581b9e30783e2df07');
INSERT INTO "solution_cells" VALUES('05ed1bf8511247099452a9e3ed68c175');
INSERT INTO "solution_cells" VALUES('32753d2a6cc24d36aeec0fd4a76a5ad0');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('93fb955c19ce4b8b83d38e1186d0d22d','answer-significant_literals','code',0,'','33bdf0ae24b164856c364519e6292324','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('836004568b8d462eb2c7188ad3ad40e1','selfcheck-significant_literals','code',1,'','c0e0df225bd56763ca108626fdea4db6','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('04e92de5132443e5a0c5aa9054c76321','answer-harmful_literals','code',0,'','8b7c655abe6ad2d5a5408df499976f3e','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('e3089b131c1c44179df2e4596259a27e','selfcheck-harmful_literals','code',1,'','e5aa39a84887ce3c12fe5240042da4e5','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('9e88f169611844908042a28062a688e3','proof_band','markdown',0,'','bb5015cde73e8a59c6f40ff12212230a','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('ecfc36fb5e2d4ac689133377d43b1073','answer-learn_conjunction','code',0,'','695656d420cf616070e84100ba80797d','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('39712bf57f524fff9274c95387626be1','selfcheck-learn_conjunction','code',1,'','46b6847d6b9695b9964fa9e42b2ef066','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('58c9c6d876fd40eb92f37ae7bd41bc87','proof_error','markdown',0,'','8142da7d717500ab2b9a65a472df2f5e','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('fd3e0ccfa6594899bb8c574120a86fda','proof_one_query','markdown',0,'','781255f25b4794f63dd3039487408836','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('afd497cdb3f6488fbcd6c1792d3dc17a','check-finds_significant_literals','code',1,'','5b250502f835c7944a1cac05ed5f20cd','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('edf9f9ef7e904b83b59d1f9b4de3befc','check-significant_at_the_band_edges','code',1,'','bcd8cd595cd07e339f6d8c17439d53fd','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('57f4f8def7e9456291888c3ca22080a0','check-significant_within_limits','code',1,'','63b0c017f28dd1dc3c482327fa007789','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('f2c83dd6e1864a3abedb8ce208c52e6f','check-finds_harmful_literals','code',1,'','3311d7723ba3582cb19eab0e573c9b8f','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('2aa3e098b40e4ab58a7b8cd36b6c75d7','check-harmful_at_the_band_edges','code',1,'','8871a1f34e276cac0bf2a696b4968cfd','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('23ff663074af4412a93973b2f4ae2c1e','check-harmful_within_limits','code',1,'','ad911a78ef1e364670b883e56347bacd','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('bbdf1d7e8fa34d2d9bc12c9f7fcca336','check-learns_any_target','code',1,'','e75bb70f4439743246bbd5ccc12b17c4','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('8a4697552225430da5db74c4f58c7a1b','check-small_harms_add_up','code',1,'','35773ca73e6a847f1c9d4fb5b7655c3b','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('4d746912905346d59ba4c84a915eaedf','check-keeps_the_targets_literals','code',1,'','d001e6ab02228db86dbfdede99a67247','0f1ad373dfc84e7d89cb508349941d56');
INSERT INTO "source_cell" VALUES('65e0ae22423f446aa9dd7927683e6cc2','check-learns_within_limits','code',1,'','65af9d6f54020dbc6a76114f84b60ac9','0f1ad373dfc84e7d89cb508349941d56');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('1000','First','Sample',NULL,'1000');
INSERT INTO "student" VALUES('1001','Second','Sample',NULL,'1001');
INSERT INTO "student" VALUES('1002','Third','Sample',NULL,'1002');
INSERT INTO "student" VALUES('1003','Fourth','Sample',NULL,'1003');
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('7701fcedd8534d70a7cfa64db733e85f','a6efbdb979fb40e2bf1c758ad2b2feb1','1000',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('f7e707c2641e4ca3bb481449d009f0c5','a6efbdb979fb40e2bf1c758ad2b2feb1','1001',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('56a8f25e9d924323a1c99fe8564afb03','7701fcedd8534d70a7cfa64db733e85f','0f1ad373dfc84e7d89cb508349941d56',0,NULL);
INSERT INTO "submitted_notebook" VALUES('83c28f8f7a25473488b002d507b37ebe','f7e707c2641e4ca3bb481449d009f0c5','0f1ad373dfc84e7d89cb508349941d56',0,1.7);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
